-- A Bloom filter that grows: each layer holds twice the keys of the one before at half the error, so the
-- errors sum to less than the stated one. A key is three independent 48-bit hashes; with only two, keys
-- that agree in both would alone exceed a small layer's share of the error.
local bloom = call('HMGET', RUN, 'layers', 'fill', 'error')
local layers, fill, error_rate = tonumber(bloom[1]) or 0, tonumber(bloom[2]) or 0, tonumber(bloom[3])
local shapes, added = {}, 0

local function shape(layer)
  if not shapes[layer] then
    local probes = math.ceil(layer - math.log(error_rate) / math.log(2))
    local capacity = math.min(args.capacity * 2 ^ (layer - 1), 2 ^ 25)
    shapes[layer] = {capacity, probes, math.ceil(capacity * probes / math.log(2)), RUN .. ':bloom:' .. layer}
  end
  return unpack(shapes[layer])
end

local function start(hash, bits)
  return tonumber(string.sub(hash, 1, 12), 16) % bits, tonumber(string.sub(hash, 13, 24), 16) % bits,
    tonumber(string.sub(hash, 25, 36), 16) % bits
end

local function in_layers(hash, last)
  for layer = last, 1, -1 do
    local _, probes, bits, key = shape(layer)
    local a, b, c = start(hash, bits)
    while probes > 0 and call('GETBIT', key, a) == 1 do
      a, b, probes = (a + b) % bits, (b + c) % bits, probes - 1
    end
    if probes == 0 then return true end
  end
  return false
end

-- Returns whether the key is new.
local function bloom_add(hash)
  if layers == 0 or fill >= shape(layers) then
    layers, fill = layers + 1, 0
    local capacity, _, bits, key = shape(layers)
    call('SETBIT', key, bits - 1, 0) -- allocates once; a growing string would be over-allocated
    call('HINCRBY', RUN, 'capacity', capacity)
    call('HINCRBY', RUN, 'bytes', math.ceil(bits / 8))
  end
  if in_layers(hash, layers - 1) then return false end
  local _, probes, bits, key = shape(layers)
  local a, b, c = start(hash, bits)
  local command = {'BITFIELD', key}
  for i = 3, probes * 4, 4 do
    command[i], command[i + 1], command[i + 2], command[i + 3] = 'SET', 'u1', a, '1'
    a, b = (a + b) % bits, (b + c) % bits
  end
  for _, old in ipairs(call(unpack(command))) do
    if old == 0 then
      fill, added = fill + 1, added + 1
      return true
    end
  end
  return false
end

local function bloom_save()
  call('HSET', RUN, 'layers', layers, 'fill', fill)
  call('HINCRBY', RUN, 'seen', added)
end

-- Returns whether the depth is the key's best so far. A key with no note was at the limit, or is new.
local function note_depth(hash, depth)
  if not args.limit or depth >= args.limit then return false end
  local field = string.sub(hash, 1, 16)
  if depth >= (tonumber(call('HGET', RUN .. ':depths', field)) or args.limit) then return false end
  call('HSET', RUN .. ':depths', field, depth)
  return true
end
