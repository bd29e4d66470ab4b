package io.rdmasim.sim.event;

import io.rdmasim.sim.wire.PortState;

/** Changes of ports and switches. */
public sealed interface FabricEvent extends Event {

    @Kind(name = "port.state", meaning = "A port enters a state.")
    record PortStateChanged(long time, int node, int port, PortState state) implements FabricEvent {}

    @Kind(name = "port.lid", meaning = "A port is given a LID, or loses it if `lid` is 0.")
    record LidAssigned(long time, int node, int port, int lid, int lmc) implements FabricEvent {}

    @Kind(
            name = "port.mtu",
            meaning = "A fault makes a port's cable drop the packets that the port sends with a payload above `size`.")
    record MtuLowered(long time, int node, int port, int size, int fault) implements FabricEvent {}

    @Kind(
            name = "packet.hop_limit",
            meaning = "An Ethernet switch is about to drop a packet that was sent with this hop limit.")
    record HopLimitReached(long time, int node, int limit) implements FabricEvent {}

    @Kind(
            name = "pfc.pause",
            recorded = Recorded.WHEN_TRACED,
            meaning = "A port asks its neighbour to pause some priorities, or with 0 quanta to go on.")
    record PfcPause(long time, int node, int port, String priorities, int quanta) implements FabricEvent {}

    @Kind(name = "pfc.storm", meaning = "A fault makes a port pause some priorities of its neighbour without end.")
    record PauseStorm(long time, int node, int port, String priorities, int fault) implements FabricEvent {}

    @Kind(
            name = "pfc.watchdog",
            meaning = "A switch's queue has been paused from `since_ns` until now, so its packets are dropped"
                    + " until the pause ends.")
    record WatchdogFired(
            long time,
            int node,
            int port,
            int priority,
            @As(Unit.TIME) long since) implements FabricEvent {}

    @Kind(
            name = "port.overflow",
            meaning = "A switch that has both lossy and lossless priorities is about to drop a packet for want"
                    + " of room. `traffic_class` is the packet's, or -1 if it is not RoCE v2. `lossless` has a"
                    + " bit for each lossless priority. The event is not repeated while the port's drops stay in"
                    + " the same class.")
    record Overflow(long time, int node, int port, int trafficClass, int priority, int lossless)
            implements FabricEvent {}

    @Kind(
            name = "routing.update",
            recorded = Recorded.WHEN_TRACED,
            meaning = "An Ethernet switch updates its routes from the link-state adverts that it holds.")
    record RoutingUpdate(long time, int node, int adverts) implements FabricEvent {}
}
