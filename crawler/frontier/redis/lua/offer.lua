-- args.hosts: {host, delay, concurrency, {{hash, payload, depth, rank, force}, ...}}
if not error_rate then return LOST end
local counters = call('HMGET', RUN, 'admitted', 'retired')
if args.high_water and counters[1] - counters[2] >= args.high_water then return '"full"' end

local sequence, total = tonumber(counters[1]), 0
for _, group in ipairs(args.hosts) do
  local host, admitted = group[1], 0
  for _, offer in ipairs(group[4]) do
    local payload, rank = offer[2], offer[4]
    local admit, nearer = bloom_add(offer[1]) or offer[5], note_depth(offer[1], offer[3])
    if nearer and not admit then
      admit, payload, rank = true, '^' .. payload, args.first
    end
    if admit then
      local order = sequence + total + admitted
      local score = rank * 2 ^ 36 + (args.lifo and 2 ^ 36 - 1 - order or order)
      admitted = admitted + call('ZADD', RUN .. ':ready:' .. host, 'NX', string.format('%.0f', score), payload)
    end
  end
  if admitted > 0 then
    local state = read_state(host)
    state.delay, state.concurrency, state.pending = group[2], group[3], state.pending + admitted
    write_state(host, state)
    wake(host, now)
    total = total + admitted
  end
end
bloom_save()
call('HINCRBY', RUN, 'admitted', total)
return cjson.encode(total)
