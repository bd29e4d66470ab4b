package io.rdmasim.sim.event;

import io.rdmasim.sim.wire.PortState;

/** Changes of ports and switches. */
public sealed interface FabricEvent extends Event {

    @Kind(name = "port.state", meaning = "A port enters a state.")
    record PortStateChanged(long time, int node, int port, PortState state) implements FabricEvent {}

    @Kind(name = "port.lid", meaning = "A port is given a LID, or loses it if `lid` is 0.")
    record LidAssigned(long time, int node, int port, int lid, int lmc) implements FabricEvent {}

    @Kind(
            name = "packet.hop_limit",
            meaning = "An Ethernet switch is about to drop a packet that was sent with this hop limit.")
    record HopLimitReached(long time, int node, int limit) implements FabricEvent {}

    @Kind(
            name = "pfc.pause",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An Ethernet switch asks a sender to pause, or with 0 quanta to go on.")
    record PfcPause(long time, int node, int port, int quanta) implements FabricEvent {}

    @Kind(
            name = "routing.update",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An Ethernet switch updates its routes from the link-state adverts that it holds.")
    record RoutingUpdate(long time, int node, int adverts) implements FabricEvent {}
}
