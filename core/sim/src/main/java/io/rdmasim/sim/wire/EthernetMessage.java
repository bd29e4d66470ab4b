package io.rdmasim.sim.wire;

/** An Ethernet control message that a RoCE fabric needs: address resolution, IGMP, PFC or routing. */
public sealed interface EthernetMessage permits NeighbourMessage, GroupReport, Pause, LinkAdvert {
    EthernetFrame from(long sourceMac);
}
