local sealed = call('HGET', RUN, 'sealed')
if not sealed then return LOST end
if sealed ~= '1' then return cjson.encode({{}, -1, args.evicted or cjson.null}) end

-- A turn that was evicted looks like a host never asked, so nothing is leased once the server's count has risen.
local function info(section, pattern)
  local text = redis.pcall('INFO', section)
  return type(text) == 'string' and string.match(text, pattern)
end
local evicted = tonumber(info('stats', 'evicted_keys:(%d+)')) or 0
if evicted > (args.evicted or evicted) and not info('memory', 'maxmemory_policy:noeviction') then
  return '"evicted"'
end

local leases, granted, charged = {}, 0, 0
local expires = now + args.lease

local function hold(held, health, expired, closed)
  local token = args.token .. call('HINCRBY', RUN, 'tokens', 1)
  call('ZADD', RUN .. ':expiry', expires, token)
  call('HSET', RUN .. ':leases', token, cmsgpack.pack(held))
  leases[#leases + 1] = {token, held[1], held[3], held[4], health, expired, closed or false}
  return token
end

for _, token in ipairs(call('ZRANGEBYSCORE', RUN .. ':expiry', '-inf', now, 'LIMIT', 0, 100)) do
  local held = cmsgpack.unpack(call('HGET', RUN .. ':leases', token))
  call('ZREM', RUN .. ':expiry', token)
  call('HDEL', RUN .. ':leases', token)
  hold(held, health_of(held[1]), true)
end

-- Returns 0 if the host can be asked now, else when to look again; and whether its requests are spaced.
local function turn_of(host, state)
  local key, busy = SHARD .. ':host:' .. host, SHARD .. ':busy:' .. host
  local turn = call('HMGET', key, 'last', 'next', 'gap', 'sending')
  call('ZREMRANGEBYSCORE', busy, '-inf', now)
  if turn[4] then
    if call('ZSCORE', busy, turn[4]) then return now + args.recheck end
    -- Its holder went silent, and may have sent the request at any time until now.
    call('HDEL', key, 'sending')
    call('HSET', key, 'last', now)
    turn[1] = now
  end
  local spacing = math.max(state.delay, math.ceil((tonumber(turn[3]) or 0) * 1000))
  local due = math.max((tonumber(turn[1]) or 0) + spacing, tonumber(turn[2]) or 0)
  if due > now then return due end
  if call('ZCARD', busy) >= state.concurrency then return now + args.recheck end
  return 0, spacing > 0
end

-- Leases what it can from one host. Returns when to look at it next, or nil if it has nothing queued.
local function serve(host, state)
  local ready, later = RUN .. ':ready:' .. host, RUN .. ':later:' .. host
  for _, member in ipairs(call('ZRANGEBYSCORE', later, '-inf', state.closed and '+inf' or now, 'LIMIT', 0, 100)) do
    local score, payload = string.match(member, '^(%S+) (.*)$')
    call('ZREM', later, member)
    if call('ZADD', ready, 'NX', score, payload) == 0 then
      state.pending = state.pending - 1
      call('HINCRBY', RUN, 'retired', 1)
    end
  end
  local health
  while call('EXISTS', ready) == 1 do
    if granted >= args.want then return now end
    local closed, due, spaced = state.closed, 0, false
    if not closed and args.budget and state.used >= args.budget then
      if state.out > 0 then return now + args.recheck end
      closed = args.over_budget
    end
    if not closed then due, spaced = turn_of(host, state) end
    if due > 0 then return due end

    health = health or health_of(host)
    local popped
    if (tonumber(health[3]) or 0) >= 2 and not closed then
      popped = call('ZRANDMEMBER', ready, 1, 'WITHSCORES')
      call('ZREM', ready, popped[1])
    else
      popped = call('ZPOPMIN', ready)
    end
    local token = hold({host, popped[2], popped[1], now, not closed}, health, false, closed)
    granted = granted + 1
    if not closed then
      state.out, state.used, charged = state.out + 1, state.used + 1, charged + 1
      call('ZADD', SHARD .. ':busy:' .. host, expires, token)
      call('PEXPIRE', SHARD .. ':busy:' .. host, args.memory)
      if spaced then
        call('HSET', SHARD .. ':host:' .. host, 'sending', token)
        call('PEXPIRE', SHARD .. ':host:' .. host, args.memory)
      end
    end
  end
  local first = tonumber(call('ZRANGE', later, 0, 0, 'WITHSCORES')[2])
  return first and state.closed and now or first
end

if args.want > 0 then
  for _, host in ipairs(call('ZRANGEBYSCORE', RUN .. ':hosts', '-inf', now, 'LIMIT', 0, args.want + 50)) do
    if granted >= args.want then break end
    local state = read_state(host)
    local again = serve(host, state)
    if again then call('ZADD', RUN .. ':hosts', again, host) else call('ZREM', RUN .. ':hosts', host) end
    write_state(host, state)
  end
end
if charged > 0 then call('HINCRBY', RUN, 'used', charged) end

local soonest = call('ZRANGE', RUN .. ':hosts', 0, 0, 'WITHSCORES')[2]
return cjson.encode({leases, soonest and math.max(soonest - now, 0) or -1, evicted})
