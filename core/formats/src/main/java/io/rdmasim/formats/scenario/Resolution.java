package io.rdmasim.formats.scenario;

import io.rdmasim.formats.binding.Binder;
import io.rdmasim.formats.binding.Problems;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Fabric;
import io.rdmasim.sim.fabric.Topology;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Selector;
import java.util.List;
import java.util.function.Function;

/** The context that all parts of the second pass share. */
record Resolution(Binder binder, Fabric fabric, Selectors selectors, Advice advice) {
    /** Returns this context with another binder, for records that are bound after the scenario has been read. */
    Resolution with(Binder other) {
        return new Resolution(other, fabric, selectors, advice);
    }

    Problems problems() {
        return binder.problems();
    }

    Topology topology() {
        return fabric.topology();
    }

    Setting origin(Object bound) {
        return binder.origin(bound);
    }

    WrittenAt source(Object bound) {
        return new WrittenAt(origin(bound), advice);
    }

    List<NodeSpec> hosts(Selector selector) {
        return selectors.hosts(origin(selector));
    }

    List<NodeSpec> switches(Selector selector) {
        return selectors.switches(origin(selector));
    }

    /** Resolves each record by itself, and leaves out those that fail. */
    <S, T> List<T> each(List<S> records, Function<S, T> resolver) {
        return records.stream()
                .flatMap(record -> problems().attempt(() -> resolver.apply(record)).stream())
                .toList();
    }

    /** Throws if anything was wrong, after it has also checked the selectors of the records that could not be resolved. */
    void finish() {
        if (problems().isEmpty()) {
            return;
        }
        for (Binder.WrittenSelector selector : binder.selectors()) {
            problems().check(() -> check(selector));
        }
        problems().throwIfAny();
    }

    private void check(Binder.WrittenSelector selector) {
        Setting named = Selectors.withoutMaster(selector.setting()).rest();
        if (named == null) {
            return;
        }
        switch (selector.of()) {
            case HOSTS -> selectors.hosts(named);
            case SWITCHES -> selectors.switches(named);
            case LINKS -> selectors.links(named);
            default -> selectors.chosen(named);
        }
    }
}
