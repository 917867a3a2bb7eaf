-- args.done: {host, hash, depth, tally, counted}
if not error_rate then return LOST end
for _, done in ipairs(args.done) do
  bloom_add(done[2])
  note_depth(done[2], done[3])
  call('HINCRBY', RUN, '#' .. done[4], 1)
  if done[5] then
    local state = read_state(done[1])
    state.used = state.used + 1
    write_state(done[1], state)
    call('HINCRBY', RUN, 'used', 1)
  end
end
bloom_save()
return 'true'
