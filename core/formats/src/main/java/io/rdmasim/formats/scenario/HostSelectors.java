package io.rdmasim.formats.scenario;

import io.rdmasim.formats.binding.Binder;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.fabric.Topology.NodeSpec;
import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.scenario.Scenario;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The selectors of hosts in a scenario, wherever they stand. They are found by the type of their key, so a new key, or
 * a setting of a user's app, needs no mention here.
 */
final class HostSelectors {
    private final ScenarioFile file;
    private final Set<Setting> ofHosts = Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<Setting> ofSwitchesOrLinks = Collections.newSetFromMap(new IdentityHashMap<>());

    HostSelectors(ScenarioFile file) {
        this.file = file;
        for (Binder.WrittenSelector selector : file.binder().selectors()) {
            (selector.of() == Key.Unit.HOSTS ? ofHosts : ofSwitchesOrLinks).add(selector.setting());
        }
    }

    /** Returns the hosts that are named anywhere within {@code setting}. */
    Stream<Integer> namedIn(Setting setting) {
        if (ofHosts.contains(setting)) {
            return selected(setting);
        }
        Collection<Setting> parts = setting.content() instanceof Setting.Entries
                ? setting.entries().values()
                : setting.isText() ? List.of() : setting.items();
        return parts.stream().flatMap(this::namedIn);
    }

    /**
     * Returns an entry of {@code apps}, {@code faults}, {@code machines} or {@code sm} with its hosts spelt out under
     * new names. {@code names} gives null for a host that is removed. The result is empty if one of the entry's own keys
     * is left without a host, unless the entry also names switches or links.
     */
    Optional<Setting> renamedEntry(Setting entry, Function<Integer, @Nullable String> names) {
        Collection<Setting> own = entry.isText() ? List.of() : entry.entries().values();
        boolean emptied = own.stream().anyMatch(value -> renamed(value, names).isEmpty());
        return emptied && own.stream().noneMatch(ofSwitchesOrLinks::contains)
                ? Optional.empty()
                : renamed(entry, names);
    }

    /** Returns empty for a selector that is left without a host. Such a key is left out of its mapping. */
    private Optional<Setting> renamed(Setting setting, Function<Integer, @Nullable String> names) {
        if (ofHosts.contains(setting)) {
            if (Selectors.withoutMaster(setting).hasMaster()) {
                return Optional.of(setting);
            }
            String left = selected(setting).map(names).filter(Objects::nonNull).collect(Collectors.joining(","));
            return left.isEmpty() ? Optional.empty() : Optional.of(Setting.of(setting.place(), setting.path(), left));
        }
        Setting.Content content = setting.content();
        if (content instanceof Setting.Items list) {
            content = new Setting.Items(list.items().stream()
                    .flatMap(item -> renamed(item, names).stream())
                    .toList());
        } else if (content instanceof Setting.Entries mapping) {
            Map<String, Setting> entries = new LinkedHashMap<>();
            mapping.entries().forEach((key, value) -> renamed(value, names).ifPresent(left -> entries.put(key, left)));
            content = new Setting.Entries(entries);
        }
        return Optional.of(new Setting(setting.place(), setting.path(), content));
    }

    /** {@code master-sm} counts as a host only if no manager runs on a switch. */
    private Stream<Integer> selected(Setting selector) {
        Scenario scenario = file.scenario();
        boolean managerOnSwitch = scenario.managers().stream()
                .anyMatch(manager -> scenario.topology().node(manager.node()).isSwitch());
        return Stream.ofNullable(
                        managerOnSwitch ? Selectors.withoutMaster(selector).rest() : selector)
                .flatMap(named -> file.selectors().hosts(named).stream())
                .map(NodeSpec::id);
    }
}
