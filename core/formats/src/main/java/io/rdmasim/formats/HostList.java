package io.rdmasim.formats;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Slurm-style lists: {@code h[1-8,12],node[01-16]}. Methods throw IllegalArgumentException with the cause. */
public final class HostList {
    private static final Pattern BRACKETS = Pattern.compile("([^\\[\\]]*)\\[([^\\[\\]]*)](.*)");
    private static final Pattern RANGE = Pattern.compile("\\s*(\\d{1,9})\\s*(?:-\\s*(\\d{1,9})\\s*)?");
    private static final int MAX_NAMES = 100_000;
    private static final int MAX_BRACKETS = 16;

    private HostList() {}

    /** Splits at the commas that are outside brackets. */
    public static List<String> terms(String text) {
        List<String> terms = new ArrayList<>();
        boolean inBrackets = false;
        int start = 0;
        for (int at = 0; at < text.length(); at++) {
            char character = text.charAt(at);
            inBrackets = character == '[' || (inBrackets && character != ']');
            if (character == ',' && !inBrackets) {
                terms.add(text.substring(start, at).strip());
                start = at + 1;
            }
        }
        terms.add(text.substring(start).strip());
        return terms;
    }

    /** Expands the brackets of one term. */
    public static List<String> expand(String term) {
        if (term.chars().filter(character -> character == '[').count() > MAX_BRACKETS) {
            throw new IllegalArgumentException("a name has at most " + MAX_BRACKETS + " pairs of brackets");
        }
        Matcher match = BRACKETS.matcher(term);
        if (!match.matches()) {
            return List.of(term);
        }
        List<String> endings = expand(match.group(3));
        List<String> names = new ArrayList<>();
        for (String range : match.group(2).split(",", -1)) {
            for (String number : numbers(range)) {
                endings.forEach(ending -> names.add(match.group(1) + number + ending));
                requireFew(names.size(), term);
            }
        }
        return names;
    }

    /** Expands a number, a range, or a list of them in brackets. */
    public static List<String> allNumbers(String text) {
        List<String> numbers = new ArrayList<>();
        for (String range : expand(text)) {
            numbers.addAll(numbers(range));
            requireFew(numbers.size(), text);
        }
        return numbers;
    }

    /** Expands a range. Leading zeros set the width of each number. */
    private static List<String> numbers(String range) {
        Matcher match = RANGE.matcher(range);
        if (!match.matches()) {
            throw new IllegalArgumentException("'" + range + "' is not a number or a range such as 1-8");
        }
        int first = Integer.parseInt(match.group(1));
        int last = match.group(2) == null ? first : Integer.parseInt(match.group(2));
        if (last < first) {
            throw new IllegalArgumentException("the range '" + range + "' runs backwards");
        }
        requireFew(last - first, range);
        int width = match.group(1).length();
        return IntStream.rangeClosed(first, last)
                .mapToObj(Integer::toString)
                .map(digits -> "0".repeat(Math.max(0, width - digits.length())) + digits)
                .toList();
    }

    private static void requireFew(int count, String text) {
        if (count > MAX_NAMES) {
            throw new IllegalArgumentException("'" + text + "' names more nodes than a subnet can have");
        }
    }
}
