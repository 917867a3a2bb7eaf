-- Precedes every frontier script. KEYS[1] is the run's hash in one shard; all other keys share its hash tag.
--
--   RUN                hash   ticket, sealed, server, counters, Bloom layers, "#tally" counts
--   RUN:hosts          zset   host -> when to look at it next
--   RUN:state          hash   host -> packed {delay, concurrency, pending, out, used, closed}
--   RUN:ready:HOST     zset   payload -> score
--   RUN:later:HOST     zset   "score payload" -> when it is due
--   RUN:expiry         zset   token -> when it expires
--   RUN:leases         hash   token -> packed {host, score, payload, since, charged}
--   RUN:bloom:N        bitmap
--   RUN:depths         hash   key hash -> best depth, only under a depth limit
--   SHARD:host:HOST    hash   its turn and health, common to all runs
--   SHARD:busy:HOST    zset   token -> when its slot is freed anyway
--
-- Times are milliseconds. Scores pass 14 digits, so they travel as strings.
local call = redis.call
local RUN = KEYS[1]
local SHARD = string.match(RUN, '^.-}')
local args = cjson.decode(ARGV[1])
local clock = call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local LOST = '"lost"'

local function read_state(host)
  local packed = call('HGET', RUN .. ':state', host)
  return packed and cmsgpack.unpack(packed) or {pending = 0, out = 0, used = 0}
end

local function write_state(host, state)
  if state.pending == 0 and not state.closed and not args.budget then
    call('HDEL', RUN .. ':state', host)
  else
    call('HSET', RUN .. ':state', host, cmsgpack.pack(state))
  end
end

local function wake(host, at)
  call('ZADD', RUN .. ':hosts', 'LT', at, host)
end

local function health_of(host)
  return call('HMGET', SHARD .. ':host:' .. host, 'gap', 'asked', 'failures', 'latency', 'usual', 'error')
end

-- Changes at every restart and fail-over, after which acknowledged writes may be missing.
local function server_id()
  local info = redis.pcall('INFO', 'server')
  return type(info) == 'string' and string.match(info, 'run_id:(%x+)') or ''
end
