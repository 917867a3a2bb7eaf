-- Reads or writes one of the board's notes. It is a script so that it works at maxmemory, where a run must still drain.
local args = cjson.decode(ARGV[1])
local standing = redis.call('GET', KEYS[1])
if args.action == 'remove' then
  if not args.value or standing == args.value then redis.call('DEL', KEYS[1]) end
elseif args.action == 'put' or (args.action == 'claim' and (not standing or standing == args.value)) then
  redis.call('SET', KEYS[1], args.value)
  if args.ms then redis.call('PEXPIRE', KEYS[1], args.ms) end
  standing = args.value
end
return cjson.encode((args.action == 'claim' or args.action == 'get') and standing)
