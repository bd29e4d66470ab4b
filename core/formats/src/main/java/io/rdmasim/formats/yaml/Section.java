package io.rdmasim.formats.yaml;

import io.rdmasim.api.Time;
import io.rdmasim.formats.Spelling;
import io.rdmasim.formats.Units;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** A mapping with a fixed set of keys. Any other key is an error: nothing is silently ignored. */
public final class Section {
    private final Setting whole;
    private final Map<String, Setting> entries;

    public Section(Setting whole, List<String> keys) {
        this.whole = whole;
        entries = whole.entries();
        entries.forEach((key, value) -> {
            if (!keys.contains(key)) {
                throw value.error("unknown key" + Spelling.hint(key, keys), value.path(), keys);
            }
        });
    }

    public Setting whole() {
        return whole;
    }

    public Optional<Setting> find(String key) {
        return Optional.ofNullable(entries.get(key));
    }

    public Setting require(String key) {
        return find(key).orElseThrow(() -> whole.error("'" + key + "' is missing", whole.pathTo(key), List.of()));
    }

    /** An absent key reads as an empty list or mapping. */
    public Setting orEmpty(String key) {
        return whole.get(key);
    }

    public long time(String key, long fallback) {
        return find(key).map(Setting::time).orElse(fallback);
    }

    public long positiveTime(String key, long fallback) {
        return find(key).map(Setting::positiveTime).orElse(fallback);
    }

    public int integer(String key, int min, int max, int fallback) {
        return optionalInteger(key, min, max).orElse(fallback);
    }

    public OptionalInt optionalInteger(String key, int min, int max) {
        return find(key)
                .map(value -> OptionalInt.of((int) value.integer(min, max)))
                .orElse(OptionalInt.empty());
    }

    public double number(String key, int min, int max, double fallback) {
        return find(key).map(value -> value.number(min, max)).orElse(fallback);
    }

    public boolean flag(String key, boolean fallback) {
        return find(key).map(Setting::flag).orElse(fallback);
    }

    /** The first choice is the default. */
    public String choice(String key, String... choices) {
        return find(key).map(value -> value.choice(List.of(choices))).orElse(choices[0]);
    }

    /** {@code off}, {@code none} and nvme-cli's -1 all stand for {@link Time#NEVER}. */
    public long timeOrNever(String key, long fallback) {
        return find(key)
                .map(value -> value.text().matches("(?i)off|none|-1") ? Time.NEVER : value.time())
                .orElse(fallback);
    }

    public int bytes(String key, int min, int max, int fallback) {
        return (int) longBytes(key, min, max, fallback);
    }

    public long longBytes(String key, long min, long max, long fallback) {
        long size = find(key).map(value -> value.parse(Units::bytes)).orElse(fallback);
        if (find(key).isPresent() && (size < min || size > max)) {
            throw require(key)
                    .error(
                            size < 1
                                    ? "must be above 0"
                                    : "must be " + (size < min ? "at least " + min : "at most " + max) + " bytes");
        }
        return size;
    }

    public void refuseBoth(String key, String other) {
        if (find(key).isPresent() && find(other).isPresent()) {
            throw require(other).error("give either '" + key + "' or '" + other + "'");
        }
    }
}
