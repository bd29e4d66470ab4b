package io.rdmasim.analysis.explain;

import io.rdmasim.sim.keys.FamilyMember;
import io.rdmasim.sim.scenario.fault.FaultKind;
import java.lang.reflect.Array;
import java.lang.reflect.RecordComponent;
import java.util.Arrays;

/** Finds the words for a fault that an event names. */
final class FaultExplanations {
    private FaultExplanations() {}

    /** {@code kind} is the fault's {@code do}. A run of another release may name a kind that this one does not know. */
    static String of(String kind, String node) {
        return Arrays.stream(FaultKind.class.getPermittedSubclasses())
                .filter(member -> FamilyMember.nameOf(member).equals(kind))
                .findFirst()
                .map(member -> blank(member).explanation(node))
                .orElse(node + " had been hit");
    }

    /** An instance with zeros and nulls, which serves because an explanation does not depend on the keys' values. */
    private static FaultKind blank(Class<?> member) {
        Class<?>[] types = Arrays.stream(member.getRecordComponents())
                .map(RecordComponent::getType)
                .toArray(Class<?>[]::new);
        Object[] zeros = Arrays.stream(types)
                .map(type -> Array.get(Array.newInstance(type, 1), 0))
                .toArray();
        try {
            return (FaultKind) member.getConstructor(types).newInstance(zeros);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(member.getName(), e);
        }
    }
}
