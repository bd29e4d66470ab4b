package io.rdmasim.sim.ulp.ipoib;

import static java.util.Objects.requireNonNullElse;

import io.rdmasim.api.Errno;
import io.rdmasim.api.Gid;
import io.rdmasim.api.RdmaException;
import io.rdmasim.sim.engine.Timer;
import io.rdmasim.sim.fabric.Addresses;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.host.Driver;
import io.rdmasim.sim.host.IbDevice;
import io.rdmasim.sim.host.IpoibSettings;
import io.rdmasim.sim.host.rdmacm.InfinibandNetwork;
import io.rdmasim.sim.observe.Counter;
import io.rdmasim.sim.wire.Mtu;
import io.rdmasim.sim.wire.Payload;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A host's IPv4 over its IPoIB interfaces. They form an active-backup bond: the first that has a carrier sends. */
public final class IpStack implements InfinibandNetwork.Arp {
    private final Driver driver;
    private final Gid address;
    private final ArpCache neighbours;
    private final List<IpoibInterface> interfaces = new ArrayList<>();
    private @Nullable IpoibInterface active;
    private @Nullable LinkAddress announced;
    private Consumer<Payload> receiver = packet -> {};

    private IpStack(IbDevice ibDevice) {
        driver = ibDevice.load("ib_ipoib");
        address = Addresses.ipv4(ibDevice.node().id());
        neighbours = new ArpCache(this, driver.clock());
        ibDevice.onDeviceAdded(this::addInterfaces);
        ibDevice.onDeviceRemoval(this::removeInterfaces);
        if (!ibDevice.adapter().isRemoved()) {
            addInterfaces();
        }
    }

    /** Loads the driver, unless it has been loaded since the boot. */
    public static IpStack of(IbDevice ibDevice) {
        return ibDevice.module(IpStack.class, IpStack::new);
    }

    public Gid address() {
        return address;
    }

    public int mtu() {
        if (active != null) {
            return active.mtu();
        }
        return interfaces.isEmpty()
                ? Mtu.LEAST - Datagram.HEADER_BYTES
                : interfaces.get(0).mtu();
    }

    /** Sets the handler that is given the first bytes of each IP packet. */
    public void onPacket(Consumer<Payload> handler) {
        receiver = handler;
    }

    /** Sends an IP packet whose data is zeros. Like any IP packet, it may be dropped silently. */
    public void send(Gid to, Payload headers, int dataBytes) {
        if (to.equals(address)) {
            driver.worker().post(() -> receiver.accept(headers));
            return;
        }
        neighbours.resolve(to, neighbour -> {
            if (neighbour != null && active != null) {
                active.send(neighbour, new Datagram(Datagram.IPV4, headers, headers.length() + dataBytes));
            }
        });
    }

    @Override
    public void resolve(Gid ip, long timeout, Consumer<Gid> found, Consumer<Errno> failed) {
        Timer deadline = driver.clock().timer(() -> failed.accept(Errno.ETIMEDOUT));
        deadline.arm(timeout);
        neighbours.resolve(ip, neighbour -> {
            if (neighbour != null && deadline.isArmed()) {
                deadline.cancel();
                found.accept(neighbour.gid());
            }
        });
    }

    void askFor(Gid ip) {
        if (active != null) {
            active.broadcast(new ArpMessage(true, active.address(), address, LinkAddress.UNKNOWN, ip).encode());
        }
    }

    void forget(LinkAddress old) {
        interfaces.forEach(each -> each.forget(old));
    }

    void received(Datagram datagram) {
        ArpMessage arp = datagram.type() == Datagram.ARP ? ArpMessage.decode(datagram.head()) : null;
        if (datagram.type() == Datagram.IPV4) {
            receiver.accept(datagram.head());
        } else if (arp != null && !arp.senderIp().equals(address)) {
            boolean forUs = arp.targetIp().equals(address);
            neighbours.heard(arp.senderIp(), arp.sender(), forUs);
            if (forUs && arp.isRequest() && active != null) {
                active.send(
                        arp.sender(),
                        new ArpMessage(false, active.address(), address, arp.sender(), arp.senderIp()).encode());
            }
        }
    }

    /** Chooses the active interface again. If the link address changes, one gratuitous ARP announces the new one. */
    void carrierChanged() {
        IpoibInterface before = active;
        active = interfaces.stream()
                .filter(IpoibInterface::hasCarrier)
                .findFirst()
                .orElse(null);
        if (active == null || active == before) {
            return;
        }
        if (announced != null && !announced.equals(active.address())) {
            driver.log("bond0: (slave %s): making interface the new active one", active.name());
            driver.recorder().count(Counter.IPOIB_FAILOVERS);
            askFor(address);
        }
        announced = active.address();
        neighbours.askAgain();
    }

    private void addInterfaces() {
        IbDevice ibDevice = driver.ibDevice();
        IpoibSettings settings = requireNonNullElse(ibDevice.machine().ipoib(), IpoibSettings.DEFAULT);
        for (Port port : ibDevice.cabledPorts()) {
            try {
                interfaces.add(new IpoibInterface(this, driver, port, settings));
            } catch (RdmaException refused) {
                driver.log(
                        "%s: failed to initialize port %d (ret = %d)",
                        ibDevice.adapter().attributes().name(),
                        port.number(),
                        -refused.errno().number());
            }
        }
        driver.device().onAsyncEvent(event -> {
            interfaces.forEach(each -> each.onEvent(event));
            carrierChanged();
        });
    }

    private void removeInterfaces() {
        interfaces.forEach(IpoibInterface::deviceRemoved);
        interfaces.clear();
        active = null;
    }
}
