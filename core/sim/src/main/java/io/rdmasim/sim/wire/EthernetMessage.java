package io.rdmasim.sim.wire;

/** What an Ethernet carries beside RoCE, so that RoCE can work. */
public sealed interface EthernetMessage permits NeighbourMessage, GroupReport, Pause, LinkAdvert {
    EthernetFrame from(long sourceMac);
}
