-- args.reports: {host, token, done, ago, pace, delay}.
-- Turns are common to all runs, so this works even if the run is lost.
for _, report in ipairs(args.reports) do
  local host, token, ago, pace = report[1], report[2], report[4], report[5]
  local key = SHARD .. ':host:' .. host
  local turn = call('HMGET', key, 'last', 'next', 'sending', 'asked')
  local last, due = tonumber(turn[1]) or 0, tonumber(turn[2]) or 0
  local waiting = due > now + report[6] + 1
  local first_time = report[3] and call('ZREM', SHARD .. ':busy:' .. host, token) == 1
  if turn[3] == token then call('HDEL', key, 'sending') end
  if ago then
    -- The clock is rounded down, so a spaced request counts as sent a millisecond later.
    local sent = now - ago
    last = math.max(last, sent)
    due = math.max(due, report[6] > 0 and sent + 1 + report[6] or 0)
  end
  if pace then
    due = math.max(due, pace.wait > 0 and now + 1 + math.ceil(pace.wait * 1000) or 0)
    call('HSET', key, 'gap', pace.gap, 'latency', pace.latency, 'usual', pace.usual_latency)
    -- A request that was already under way does not take back a wait that the host has since asked for.
    if not waiting or pace.asked > (tonumber(turn[4]) or 0) then call('HSET', key, 'asked', pace.asked) end
    if pace.health == 'well' then
      call('HDEL', key, 'failures', 'error')
    elseif pace.health == 'failed' and first_time then
      call('HINCRBY', key, 'failures', 1)
      call('HSET', key, 'error', pace.error)
    end
  end
  call('HSET', key, 'last', last, 'next', due)
  call('PEXPIRE', key, math.max(due - now, 0) + args.memory)
  call('ZADD', RUN .. ':hosts', 'XX', 'LT', now, host)
end
return 'true'
