package io.rdmasim.sim.host.ethernet;

import io.rdmasim.api.Gid;
import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.nic.Transmitter;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Ethernet;
import io.rdmasim.sim.wire.EthernetFrame;
import io.rdmasim.sim.wire.EthernetMessage;
import io.rdmasim.sim.wire.Frame;
import io.rdmasim.sim.wire.GroupReport;
import io.rdmasim.sim.wire.NeighbourMessage;
import io.rdmasim.sim.wire.Packet;
import io.rdmasim.sim.wire.Pause;
import io.rdmasim.sim.wire.PortState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One port's network interface: its addresses, its neighbours and its groups. */
public final class EthernetInterface {
    private final Node host;
    private final Port port;
    private final Transmitter transmitter;
    private final Consumer<Frame> wire;
    private final long mac;
    private final List<Gid> configured;
    private final NeighbourCache neighbours;

    /** How many ids have joined each group. */
    private final Map<Gid, Integer> groups = new LinkedHashMap<>();

    /** The addresses that the interface has at present. */
    private List<Gid> addresses;

    private boolean addressesRemoved;
    private int nextIpId;

    public EthernetInterface(
            Node host, Transmitter transmitter, List<Gid> addresses, Clock clock, Consumer<Frame> wire) {
        this.host = host;
        this.transmitter = transmitter;
        this.addresses = addresses;
        configured = addresses;
        this.wire = wire;
        port = transmitter.port();
        mac = Addresses.mac(host.id(), port.number());
        neighbours = new NeighbourCache(
                clock, this::ask, this::send, packet -> host.drop(packet, port, DropReason.NO_NEIGHBOUR));
    }

    public boolean has(Gid address) {
        return addresses.contains(address);
    }

    /** Returns the interface's address with the destination's family and scope, or null if there is none. */
    public @Nullable Gid sourceFor(Gid destination) {
        return addresses.stream()
                .filter(own -> own.isIpv4() == destination.isIpv4()
                        && Addresses.isLinkLocal(own) == Addresses.isLinkLocal(destination))
                .findFirst()
                .orElse(null);
    }

    /** Returns the adapter's IPv4 address, whether or not the interface has it at present. */
    public Gid ipv4() {
        return Addresses.ipv4(host.id());
    }

    /** Removes all addresses but the link-local one. */
    public void removeAddresses() {
        addresses = configured.stream().filter(Addresses::isLinkLocal).toList();
        addressesRemoved = true;
    }

    public void restoreAddresses() {
        addresses = configured;
        addressesRemoved = false;
    }

    public NeighbourCache neighbours() {
        return neighbours;
    }

    /** Sends the packet, or holds it until its destination's MAC is known. */
    public void output(Packet packet) {
        if (packet.dropReason == DropReason.NO_GID
                || (addressesRemoved && !has(packet.route().source()))) {
            host.drop(packet, port, DropReason.NO_GID);
        } else if (packet.isMulticast()) {
            send(packet, Ethernet.macOfGroup(packet.route().destination()));
        } else if (packet.destinationMac != NeighbourMessage.UNKNOWN) {
            send(packet, packet.destinationMac);
        } else {
            neighbours.send(packet);
        }
    }

    public void input(EthernetFrame frame) {
        EthernetMessage message = frame.message();
        if (message instanceof Pause pause) {
            transmitter.pause(pause);
        } else if (message instanceof NeighbourMessage neighbour && has(neighbour.target())) {
            host.recorder().count(Counter.PACKETS_DELIVERED);
            // The answer goes first, or packets that waited for this neighbour would overtake it.
            if (neighbour.isQuestion()) {
                originate(new NeighbourMessage(
                        /* sender= */ neighbour.target(), /* target= */ neighbour.sender(), frame.sourceMac));
            }
            neighbours.learn(neighbour.sender(), frame.sourceMac);
        } else {
            host.drop(frame, port, DropReason.WRONG_LID);
        }
    }

    public void join(Gid group) {
        if (groups.merge(group, 1, Integer::sum) == 1) {
            report(group, true);
        }
    }

    public void leave(Gid group) {
        if (groups.computeIfPresent(group, (unused, count) -> count == 1 ? null : count - 1) == null) {
            report(group, false);
        }
    }

    /** Losing the carrier empties the neighbour cache, and makes the switch forget the groups. */
    public void linkChanged() {
        if (port.state() == PortState.DOWN) {
            neighbours.forget();
            transmitter.forgetPauses();
        } else {
            groups.keySet().forEach(group -> report(group, true));
        }
    }

    private void report(Gid group, boolean joins) {
        originate(new GroupReport(ipv4(), group, joins));
    }

    private void ask(Gid target) {
        Gid source = sourceFor(target);
        if (source != null) {
            originate(new NeighbourMessage(source, target, NeighbourMessage.UNKNOWN));
        }
    }

    private void originate(EthernetMessage message) {
        EthernetFrame frame = message.from(mac);
        if (frame.isEndToEnd()) {
            host.recorder().count(Counter.PACKETS_SENT);
        }
        host.recorder().witness(frame.fingerprint());
        wire.accept(frame);
    }

    private void send(Packet packet, long destinationMac) {
        packet.sourceMac = mac;
        packet.destinationMac = destinationMac;

        if (packet.route().isIpv4()) {
            packet.ipId = nextIpId++ & 0xffff;
        }
        wire.accept(packet);
    }
}
