-- args.leases: {host, token, since}. Returns the tokens that are no longer valid.
local invalid = {}
for _, lease in ipairs(args.leases) do
  local token, young = lease[2], now - lease[3] < args.max_age
  if young then call('ZADD', SHARD .. ':busy:' .. lease[1], 'XX', now + args.lease, token) end
  if young and call('ZSCORE', RUN .. ':expiry', token) then
    call('ZADD', RUN .. ':expiry', now + args.lease, token)
  else
    invalid[#invalid + 1] = token
  end
end
return cjson.encode(invalid)
