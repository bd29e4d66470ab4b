package io.rdmasim.sim.rig;

import io.rdmasim.sim.scenario.app.AppKind;
import io.rdmasim.sim.scenario.app.AppSpec;

/** An app of a test's scenario. */
public record AppPart(Class<? extends AppKind> kind, Keys keys) implements Part {
    public AppPart named(String name) {
        return with(AppSpec::name, name);
    }

    public AppPart on(String... hosts) {
        return with(Keys.DEFAULTS.selecting("hosts", hosts));
    }

    public AppPart to(String... servers) {
        return with(Parts.to(servers));
    }

    public AppPart startingAt(long time) {
        return with(AppSpec::start, time);
    }

    public <R extends Record> AppPart with(Keys.Accessor<R> key, Object value) {
        return with(Parts.set(key, value));
    }

    public AppPart with(Keys more) {
        return new AppPart(kind, keys.and(more));
    }

    @Override
    public void addTo(ScenarioBuilder scenario) {
        scenario.app(RecordFiller.fill(AppSpec.class, kind, keys));
    }
}
