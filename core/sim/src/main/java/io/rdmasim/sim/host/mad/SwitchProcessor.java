package io.rdmasim.sim.host.mad;

import io.rdmasim.sim.engine.Clock;
import io.rdmasim.sim.fabric.ManagedNode;
import io.rdmasim.sim.fabric.Port;
import io.rdmasim.sim.fabric.Switch;
import io.rdmasim.sim.host.nic.Path;
import io.rdmasim.sim.wire.DropReason;
import io.rdmasim.sim.wire.Mad;
import io.rdmasim.sim.wire.Packet;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The processor of a managed switch, which starts its services at each boot. */
public final class SwitchProcessor implements Switch.Software, MadHost {
    private final Switch node;
    private final List<Consumer<MadHost>> services = new ArrayList<>();
    private final List<Runnable> powerListeners = new ArrayList<>();
    private Clock clock;
    private MadLayer mads;
    private int boots;

    private SwitchProcessor(Switch node) {
        this.node = node;
        clock = new Clock(node, "processor");
        mads = newMadLayer(node, clock, boots++);
        node.install(this);
    }

    /** Returns the switch's processor. It is created on first use, because most switches never need one. */
    public static SwitchProcessor of(Switch node) {
        return node.software() instanceof SwitchProcessor running ? running : new SwitchProcessor(node);
    }

    /** Starts a service, now and after each boot. */
    public void install(Consumer<MadHost> service) {
        services.add(service);
        if (node.hasPower()) {
            service.accept(this);
        }
    }

    @Override
    public @Nullable DropReason deliver(Packet packet, Mad mad) {
        return mads.deliver(mad, Path.replyTo(packet, port()));
    }

    @Override
    public void powerChanged(boolean on) {
        if (on) {
            services.forEach(service -> service.accept(this));
            return;
        }
        powerListeners.forEach(Runnable::run);
        powerListeners.clear();
        clock.stop();
        clock = new Clock(node, "processor");
        mads = newMadLayer(node, clock, boots++);
    }

    @Override
    public ManagedNode node() {
        return node;
    }

    @Override
    public Port port() {
        return node.port(0);
    }

    @Override
    public MadLayer mads() {
        return mads;
    }

    /** Does nothing, because a switch's port 0 is always active. */
    @Override
    public void onPortChange(Runnable listener) {}

    @Override
    public void onPowerLoss(Runnable listener) {
        powerListeners.add(listener);
    }

    private static MadLayer newMadLayer(Switch node, Clock clock, int boot) {
        return new MadLayer(node, clock, false, node.random("mad-" + boot));
    }
}
