package io.rdmasim.formats.scenario;

import io.rdmasim.formats.BadInputException;
import io.rdmasim.formats.yaml.Setting;
import io.rdmasim.sim.keys.Source;
import java.util.List;

/** The mapping from which a record was bound, as the place of its errors and warnings. */
class WrittenAt implements Source {
    private final Setting mapping;
    private final Advice advice;

    WrittenAt(Setting mapping, Advice advice) {
        this.mapping = mapping;
        this.advice = advice;
    }

    @Override
    public boolean gives(String key) {
        int dot = key.lastIndexOf('.');
        Setting parent = setting(dot < 0 ? "" : key.substring(0, dot));
        return parent.content() instanceof Setting.Entries && parent.has(key.substring(dot + 1));
    }

    @Override
    public BadInputException error(String key, String cause) {
        return setting(key).error(cause);
    }

    @Override
    public void warn(String key, String cause) {
        advice.warn(setting(key), cause);
    }

    @Override
    public void checkTimeout(String key, long timeout) {
        advice.checkTimeout(setting(key), timeout);
    }

    /**
     * Returns the setting at a dotted key. A key that is not written gets the line of its mapping, and a key within a
     * single value gives that value.
     */
    Setting setting(String key) {
        Setting found = mapping;
        for (String step : key.isEmpty() ? List.<String>of() : List.of(key.split("\\.", -1))) {
            if (found.content() instanceof Setting.Items list && step.matches("\\d+")) {
                found = list.items().get(Integer.parseInt(step));
            } else if (found.content() instanceof Setting.Entries
                    || found.items().isEmpty()) {
                found = found.content() instanceof Setting.Items ? found : found.get(step);
            }
        }
        return found;
    }
}
