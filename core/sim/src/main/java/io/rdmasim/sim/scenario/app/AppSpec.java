package io.rdmasim.sim.scenario.app;

import io.rdmasim.sim.keys.Key;
import io.rdmasim.sim.keys.Key.Unit;
import io.rdmasim.sim.keys.Selector;
import java.util.Optional;

/** An entry of {@code apps}, as it is written. */
public record AppSpec(
        @Key(name = "app", doc = "The kind of app, or the full name of [a class of your own](apps.md).")
        AppKind kind,

        @Key(
                absent = "its kind",
                doc = "The app's name in metrics and for `--set`. It may hold letters, digits, `-` and `_`.")
        Optional<String> name,

        @Key(unit = Unit.HOSTS, doc = "The hosts that run the app.")
        Selector hosts,

        @Key(
                unit = Unit.LABEL,
                absent = "the first; all for `collective`, `striped-write` and the NVMe-oF apps",
                doc = "The adapter that a built-in app uses on [machines that have"
                        + " several](topologies.md#machines-with-several-adapters), such as `mlx5_1`.")
        Optional<String> adapter,

        @Key(fallback = "0", unit = Unit.TIME, doc = "When the app starts.")
        long start) {}
