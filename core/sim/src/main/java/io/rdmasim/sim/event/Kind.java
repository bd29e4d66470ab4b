package io.rdmasim.sim.event;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Describes one kind of event. */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@interface Kind {
    /** The name of the kind. Users and stored runs depend on it, so it never changes. */
    String name();

    Recorded recorded() default Recorded.ALWAYS;

    /** Fields that are listed before all others. */
    String[] first() default {};

    /** A sentence or two for the table in the docs. */
    String meaning();
}
