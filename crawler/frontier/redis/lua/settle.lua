-- args.settlements: {token, payload or false, delay, counted, tally or false}
for _, settlement in ipairs(args.settlements) do
  local token, payload, delay = settlement[1], settlement[2], settlement[3]
  local packed = call('HGET', RUN .. ':leases', token)
  if packed then
    local host, score, _, _, charged = unpack(cmsgpack.unpack(packed))
    local state, queued = read_state(host), 0
    call('HDEL', RUN .. ':leases', token)
    call('ZREM', RUN .. ':expiry', token)
    if charged then
      state.out = state.out - 1
      if not settlement[4] then
        state.used = state.used - 1
        call('HINCRBY', RUN, 'used', -1)
      end
    end
    if payload and delay > 0 then
      queued = call('ZADD', RUN .. ':later:' .. host, now + delay, score .. ' ' .. payload)
    elseif payload then
      queued = call('ZADD', RUN .. ':ready:' .. host, 'NX', score, payload)
    end
    if queued == 0 then
      state.pending = state.pending - 1
      call('HINCRBY', RUN, 'retired', 1)
    end
    if payload then
      wake(host, state.closed and now or now + delay)
    elseif args.budget then
      call('ZADD', RUN .. ':hosts', 'XX', 'LT', now, host)
    end
    if settlement[5] then call('HINCRBY', RUN, '#' .. settlement[5], 1) end
    write_state(host, state)
  end
end
return 'true'
