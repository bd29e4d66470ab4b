package io.rdmasim.runner.page;

import io.rdmasim.formats.binding.Form;
import io.rdmasim.sim.scenario.fault.FaultSpec;
import io.rdmasim.sim.scenario.fault.Targets;
import java.util.List;

/**
 * The form by which the page injects one kind of fault. It follows from the fault's record, so a new kind needs no
 * change to the page.
 *
 * @param targets which of the keys {@code hosts}, {@code switches} and {@code links} the fault has
 * @param needsManager whether the target must run a subnet manager
 * @param fields the other keys that make sense for a single target
 */
public record FaultForm(
        String name, String description, List<String> targets, boolean needsManager, List<Form.Field> fields) {
    private static final List<String> TARGETS = List.of("hosts", "switches", "links");

    public static List<FaultForm> all() {
        return Form.ofFamily(FaultSpec.class).stream().map(FaultForm::of).toList();
    }

    private static FaultForm of(Form form) {
        List<Form.Field> order = Form.fieldsOf(Targets.Order.class);
        return new FaultForm(
                form.name(),
                form.description(),
                form.fields().stream()
                        .map(Form.Field::key)
                        .filter(TARGETS::contains)
                        .toList(),
                form.inlines(Targets.Managers.class),
                form.fields().stream()
                        .filter(field -> !TARGETS.contains(field.key()) && !order.contains(field))
                        .toList());
    }
}
