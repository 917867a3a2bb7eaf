-- For each of args.hashes: whether it was seen, and its best depth.
if not error_rate then return LOST end
local answers = {}
for i, hash in ipairs(args.hashes) do
  answers[i] = {args.seen and in_layers(hash, layers), call('HGET', RUN .. ':depths', string.sub(hash, 1, 16))}
end
return cjson.encode(answers)
