package io.rdmasim.formats.yaml;

import io.rdmasim.formats.BadInputException;
import java.util.List;

/** Bad input that knows which setting it is about, so that a reader can put that aside and look for more. */
public final class BadSetting extends BadInputException {
    private static final long serialVersionUID = 1;

    private final String path;
    private final transient List<String> knownKeys;

    BadSetting(String place, String cause, String path, List<String> knownKeys) {
        super(place, cause);
        this.path = path;
        this.knownKeys = knownKeys;
    }

    /** For an error in a file that this setting names. */
    public static BadSetting behind(Setting reference, BadInputException error) {
        return new BadSetting(error.place(), error.problem(), reference.path(), List.of());
    }

    /** Of a missing key, the path that it would have. */
    public String path() {
        return path;
    }

    /** What may stand in the place of an unknown key. Empty for any other error. */
    public List<String> knownKeys() {
        return knownKeys;
    }
}
