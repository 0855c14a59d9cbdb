-- Wireshark dissector for the HyperTransport-over-Ethernet frames of the linkloom design "{{ name }}".
-- Run `wireshark -X lua_script:htoe.lua`, or copy this file to your plugins folder.

local htoe = Proto("htoe", "HyperTransport over Ethernet (linkloom)")

local STATES = { {%- for state in states %} [{{ loop.index0 }}] = "{{ state }}",{% endfor %} }
local ERRORS = { [0] = "none", "target abort", "poison", "master abort" }
local HEADER_BYTES = 10

-- A field of the link's own, by its offset, its length and its mask.
local function link_field(name, label, offset, length, mask, names)
    local whole = mask == 256 ^ length - 1
    local field = ProtoField.uint32("htoe." .. name, label, base.DEC, names, not whole and mask or nil)
    return { field = field, offset = offset, length = length }
end

local header = {
    link_field("version", "Version", 0, 1, 0x0f),
    link_field("buffers_log2", "Posted buffers, as a power of two", 0, 1, 0xf0),
    link_field("state", "State", {{ state }}, STATES),
    link_field("cold", "Cold", {{ cold }}),
    link_field("stamp", "Stamp", {{ stamp }}),
    link_field("position", "Position", {{ position }}),
}
local trailer = {
    link_field("acknowledged", "Acknowledged position", {{ acknowledged }}),
    link_field("freed", "Posted writes taken", {{ freed }}),
    link_field("complaint", "Complaint", {{ complaint }}),
}
local packet = {
    kind = ProtoField.string("htoe.packet", "Packet"),
    command = ProtoField.uint8("htoe.command", "Cmd", base.HEX),
    unit = ProtoField.uint8("htoe.unit", "UnitID"),
    pass = ProtoField.uint8("htoe.pass", "PassPW"),
    tag = ProtoField.uint8("htoe.tag", "SrcTag"),
    count = ProtoField.uint8("htoe.count", "Count"),
    address = ProtoField.uint64("htoe.address", "Address", base.HEX),
    error = ProtoField.uint8("htoe.error", "Error", base.DEC, ERRORS),
    data = ProtoField.bytes("htoe.data", "Data"),
}
local malformed = ProtoExpert.new("htoe.malformed", "Malformed frame", expert.group.MALFORMED, expert.severity.ERROR)

local fields = {}
for _, part in ipairs(header) do table.insert(fields, part.field) end
for _, part in ipairs(trailer) do table.insert(fields, part.field) end
for _, field in pairs(packet) do table.insert(fields, field) end
htoe.fields = fields
htoe.experts = { malformed }

local function bits(value, offset, width)
    return math.floor(value / 2 ^ offset) % math.floor(2 ^ width)
end

-- A command's name, and whether it has an address, data and an error code.
local function classify(command)
    if command == 0x02 then return "Flush", false, false, false end
    if bits(command, 3, 3) == 1 then return "Write", true, true, false end
    if bits(command, 4, 2) == 1 then return "Read", true, false, false end
    if bits(command, 3, 3) == 5 then return "PostedWrite", true, true, false end
    if command == 0x30 then return "RdResponse", false, true, true end
    if command == 0x33 then return "TgtDone", false, false, true end
    if command == 0x3d then return "Atomic", true, true, false end
end

-- Gives the packet's name and length, or nothing if it is no packet.
local function add_packet(tree, buffer, at)
    local low = buffer(at, 4):le_uint()
    local name, has_address, has_data, has_error = classify(bits(low, 0, 6))
    local count = bits(low, 22, 4)
    local length = has_data and 16 + 8 * bits(count, 1, 3) or 8
    if not name or at + length > buffer:len() then return end
    local item = tree:add(packet.kind, buffer(at, length), name)
    item:add(packet.command, buffer(at, 1), bits(low, 0, 6))
    item:add(packet.unit, buffer(at + 1, 1), bits(low, 8, 5))
    item:add(packet.pass, buffer(at + 1, 1), bits(low, 15, 1))
    item:add(packet.tag, buffer(at + 2, 1), bits(low, 16, 5))
    item:add(packet.count, buffer(at + 2, 2), count)
    if has_address then
        item:add(packet.address, buffer(at + 3, 5), buffer(at + 3, 5):le_uint64():rshift(2):lshift(2))
    end
    if has_error then
        item:add(packet.error, buffer(at + 2, 2), 2 * bits(low, 29, 1) + bits(low, 21, 1))
    end
    if has_data then item:add(packet.data, buffer(at + 8, 4 * (count + 1))) end
    return name, length
end

local function add_parts(tree, buffer, at, parts)
    for _, part in ipairs(parts) do
        tree:add_le(part.field, buffer(at + part.offset, part.length))
    end
end

function htoe.dissector(buffer, info, root)
    info.cols.protocol = "HToE"
    local tree = root:add(htoe, buffer())
    if buffer:len() < HEADER_BYTES then
        tree:add_proto_expert_info(malformed)
        return
    end
    add_parts(tree, buffer, 0, header)
    local names, at = {}, HEADER_BYTES
    while at + 8 <= buffer:len() and buffer(at, 2):le_uint() ~= 0xffff do
        local name, length = add_packet(tree, buffer, at)
        if not name and bits(buffer(at, 1):uint(), 0, 6) ~= 0 then break end
        names[#names + 1] = name
        at = at + (length or 8)
    end
    if at + 8 <= buffer:len() and buffer(at, 2):le_uint() == 0xffff then
        add_parts(tree, buffer, at, trailer)
    else
        tree:add_proto_expert_info(malformed)
    end
    local state = STATES[bits(buffer(1, 1):uint(), 0, 2)]
    info.cols.info = #names > 0 and table.concat(names, ", ") or "Status: " .. state
end

DissectorTable.get("ethertype"):add({{ ethertype }}, htoe)
