package io.rdmasim.sim.keys;

import java.util.Locale;

/**
 * A member of a sealed family of records. Where a component has the family's type, its key names the member, and the
 * member's own keys stand beside that key.
 */
public interface FamilyMember {
    /** Holds each member's name, which every event of a fault carries. */
    ClassValue<String> NAMES = new ClassValue<>() {
        @Override
        protected String computeValue(Class<?> member) {
            return member.getSimpleName()
                    .replaceFirst("[A-Z][a-z]*$", "")
                    .replaceAll("(?<=.)(?=[A-Z])", "-")
                    .toLowerCase(Locale.ROOT);
        }
    };

    /** What this kind does, in whole sentences of Markdown for the manual. It must not depend on the keys' values. */
    String description();

    /** The name by which a scenario chooses this kind. */
    default String name() {
        return nameOf(getClass());
    }

    /** The class's name without its last word: {@code PortDownFault} is {@code port-down}. */
    static String nameOf(Class<?> member) {
        return NAMES.get(member);
    }

    /**
     * The member that is chosen by any name with a dot. Its components are that name and, as {@link Values}, the keys
     * that the enclosing record does not know.
     */
    interface OfClass {}
}
