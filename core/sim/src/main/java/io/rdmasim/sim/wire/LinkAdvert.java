package io.rdmasim.sim.wire;

import java.util.ArrayList;
import java.util.List;

/**
 * A switch's link-state advertisement, flooded to all other switches. The layout is the simulator's own: no host sees
 * it, and it stands for any routing protocol.
 *
 * @param downPorts the switch's ports whose links to other switches are down
 * @param groups the IPv4 multicast groups that its hosts have joined
 */
public record LinkAdvert(int origin, int sequence, List<Integer> downPorts, List<Integer> groups)
        implements EthernetMessage {
    private static final long NEAREST_BRIDGE = 0x0180_c200_000eL;

    @Override
    public EthernetFrame from(long sourceMac) {
        byte[] bytes = new byte[Integer.BYTES * (4 + downPorts.size() + groups.size())];
        BitWriter out = new BitWriter(bytes, 0).put(32, origin).put(32, sequence);
        for (List<Integer> list : List.of(downPorts, groups)) {
            out.put(32, list.size());
            list.forEach(item -> out.put(32, item));
        }
        return new EthernetFrame(sourceMac, NEAREST_BRIDGE, Ethernet.EXPERIMENTAL, Payload.wrap(bytes));
    }

    static LinkAdvert decode(EthernetFrame frame) {
        BitReader in = frame.reader(0);
        return new LinkAdvert(in.get(32), in.get(32), list(in), list(in));
    }

    private static List<Integer> list(BitReader in) {
        List<Integer> items = new ArrayList<>();
        for (int left = in.get(32); left > 0; left--) {
            items.add(in.get(32));
        }
        return items;
    }
}
