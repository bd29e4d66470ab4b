package io.rdmasim.sim.scenario;

import static java.util.Objects.requireNonNull;

import io.rdmasim.sim.event.FaultEvent;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.LinkEnd;
import io.rdmasim.sim.fabric.Node;
import io.rdmasim.sim.scenario.fault.FaultKind;
import io.rdmasim.sim.scenario.fault.FaultSite;
import io.rdmasim.sim.subnet.SubnetService;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One batch of a fault on one node. It records the fault's events, and has the fault's kind act on the node. */
final class NodeFault implements FaultSite {

    /**
     * One batch of one repetition.
     *
     * @param index the fault's place in the scenario
     * @param id tells the batch from every other of the run
     */
    record Batch(Fault fault, int index, int id) {}

    private final Set<LinkEnd> cables = new LinkedHashSet<>();
    private final List<Runnable> atEnd = new ArrayList<>(0);
    private final Fabric fabric;
    private final Node node;
    private final @Nullable SubnetService manager;
    private final Batch batch;
    private final FaultKind kind;
    private boolean target;
    private boolean begun;
    private boolean over;

    NodeFault(Node node, Fabric fabric, @Nullable SubnetService manager, Batch batch) {
        this.node = node;
        this.fabric = fabric;
        this.manager = manager;
        this.batch = batch;
        kind = batch.fault.kind();
    }

    void makeTarget() {
        target = true;
    }

    void addCable(LinkEnd end) {
        cables.add(end);
    }

    /** A far end may hear of a short fault only after the fault's end. The fault then ends there at once. */
    void begin() {
        begun = true;
        recordBegin();
        kind.begin(this);
        if (target) {
            applyChanges(batch.fault.changes());
        }
        if (over) {
            end();
        }
    }

    void end() {
        over = true;
        if (begun) {
            recordEnd();
            cables.forEach(end -> end.lift(batch.id));
            atEnd.forEach(Runnable::run);
            kind.end(this);
        }
    }

    @Override
    public int id() {
        return batch.id;
    }

    @Override
    public int index() {
        return batch.index;
    }

    @Override
    public boolean isTarget() {
        return target;
    }

    @Override
    public Node node() {
        return node;
    }

    @Override
    public Fabric fabric() {
        return fabric;
    }

    @Override
    public void atEnd(Runnable undo) {
        atEnd.add(undo);
    }

    @Override
    public SubnetService manager() {
        return requireNonNull(manager);
    }

    @Override
    public Collection<LinkEnd> cables() {
        return cables;
    }

    private void applyChanges(Fault.Changes changes) {
        changes.apps()
                .forEach((index, app) -> Optional.ofNullable(app.programs().get(node.id()))
                        .ifPresent(program -> host().replaceApp(index, program)));
        changes.managers().stream()
                .filter(settings -> settings.node() == node.id())
                .forEach(settings -> manager().reconfigure(settings));
    }

    private void recordBegin() {
        if (target) {
            node.recorder().emit(new FaultEvent.Begin(node.now(), node.id(), batch.index, kind.name(), kind.effect()));
        }
        for (LinkEnd end : cutCables()) {
            node.recorder()
                    .emit(new FaultEvent.LinkCut(
                            node.now(), node.id(), batch.index, kind.name(), kind.effect(), end.portNumber()));
        }
    }

    private void recordEnd() {
        if (target) {
            node.recorder().emit(new FaultEvent.End(node.now(), node.id(), batch.index, kind.name(), kind.effect()));
        }
        for (LinkEnd end : cutCables()) {
            node.recorder()
                    .emit(new FaultEvent.LinkReleased(
                            node.now(), node.id(), batch.index, kind.name(), kind.effect(), end.portNumber()));
        }
    }

    private Set<LinkEnd> cutCables() {
        return kind.reach() == FaultKind.Reach.CUTS_CABLES ? cables : Collections.emptySet();
    }
}
