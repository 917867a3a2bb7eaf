-- The run's life in one shard, and what `status` shows of it.
local actions = {}

-- Deletes a part of the run, so that no call is long, and returns whether it is all gone. The first call
-- already makes the run lost, and puts its ticket where a second wiper would replace it.
function actions.wipe()
  if args.first then
    for layer = 1, tonumber(call('HGET', RUN, 'layers')) or 0 do call('UNLINK', RUN .. ':bloom:' .. layer) end
    call('UNLINK', RUN, RUN .. ':expiry', RUN .. ':leases', RUN .. ':depths', RUN .. ':state')
    call('SET', RUN .. ':wiper', args.ticket, 'EX', 600)
  elseif call('GET', RUN .. ':wiper') ~= args.ticket then
    return true
  end
  local hosts = call('ZPOPMIN', RUN .. ':hosts', 1000)
  for i = 1, #hosts, 2 do call('UNLINK', RUN .. ':ready:' .. hosts[i], RUN .. ':later:' .. hosts[i]) end
  if call('EXISTS', RUN .. ':hosts') == 1 then return false end
  call('DEL', RUN .. ':wiper')
  if args.error then actions.open() end
  return true
end

function actions.open()
  call('HSET', RUN, 'ticket', args.ticket, 'sealed', 0, 'server', server_id())
  call('HSETNX', RUN, 'error', args.error)
  call('HSETNX', RUN, 'admitted', 0)
  call('HSETNX', RUN, 'retired', 0)
  return true
end

function actions.seal()
  if call('HGET', RUN, 'ticket') ~= args.ticket then return false end
  call('HSET', RUN, 'sealed', 1)
  return true
end

function actions.progress()
  local flat, values = call('HGETALL', RUN), {}
  for i = 1, #flat, 2 do values[flat[i]] = flat[i + 1] end
  if not values.ticket then return 'lost' end
  values.leased = call('ZCARD', RUN .. ':expiry')
  values.ready = values.sealed == '1' and values.server == server_id()
  return values
end

function actions.hosts()
  local scan, hosts = call('HSCAN', RUN .. ':state', args.cursor, 'COUNT', 200), {}
  for i = 1, #scan[2], 2 do
    local host, pending = scan[2][i], cmsgpack.unpack(scan[2][i + 1]).pending
    if pending > 0 then hosts[#hosts + 1] = {host, pending, health_of(host)} end
  end
  return {scan[1], hosts}
end

function actions.set_aside()
  if call('EXISTS', RUN) == 0 then return 'lost' end
  for host, reason in pairs(args.reasons) do
    local state = read_state(host)
    state.closed = reason
    write_state(host, state)
    wake(host, now)
  end
  return true
end

return cjson.encode(actions[args.action]())
