package io.rdmasim.sim.scenario.app;

import io.rdmasim.api.App;
import io.rdmasim.api.AppContext;
import io.rdmasim.sim.keys.FamilyMember;
import io.rdmasim.sim.keys.Values;
import java.util.NavigableMap;
import java.util.function.Function;

/** An app that a scenario names by its class. */
public record UserAppSpec(String className, Values settings) implements AppKind, FamilyMember.OfClass {
    @Override
    public String description() {
        return "is a class of your own, whose keys are the components of its settings record.";
    }

    @Override
    public NavigableMap<Integer, Function<AppContext, App>> programs(AppResolver app) {
        return Placements.each(app.hosts(), app.load(this));
    }

    @Override
    public String name() {
        return shortName(className);
    }

    /** An app that is a class is called by the last part of the class's name. */
    public static String shortName(String className) {
        return className.replaceFirst(".*[.$]", "");
    }
}
