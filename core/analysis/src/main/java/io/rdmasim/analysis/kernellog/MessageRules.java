package io.rdmasim.analysis.kernellog;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The messages that a driver prints, each with what to do when a line has it. */
final class MessageRules {
    private record Rule(Pattern pattern, BiFunction<LogLine, Matcher, String> action) {}

    private final List<Rule> rules = new ArrayList<>();

    /** Adds a message. The action returns what the line means, or an empty string. */
    MessageRules on(String regex, BiFunction<LogLine, Matcher, String> action) {
        rules.add(new Rule(Pattern.compile(regex), action));
        return this;
    }

    /** Applies the first rule that fits, and returns null if none does. */
    @Nullable
    String apply(LogLine line) {
        if (line.form() == LogLine.Form.MESSAGE) {
            for (Rule rule : rules) {
                Matcher match = rule.pattern.matcher(line.text());
                if (match.lookingAt()) {
                    return rule.action.apply(line, match);
                }
            }
        }
        return null;
    }

    static int number(Matcher match, int group) {
        return Integer.parseInt(match.group(group));
    }
}
