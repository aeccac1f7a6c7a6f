package parallax.rewrite;

import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/**
 * Which rewrites applied to a model and why the others did not, and what the engine decided by itself.
 *
 * @param notes what each rewrite did or declined to do, in order
 * @param decisions how the engine started, and where it overrode a setting
 */
public record Explanation(List<Note> notes, List<Decision> decisions) {
    /** The explanation for a fit to which no rewrite is relevant. */
    public static final Explanation NONE = new Explanation(List.of());

    /** The subject of the decisions about where an engine started. */
    public static final String INITIALISATION = "initialisation";

    private static final int NOTES_PRINTED = 8;

    /** What one rewrite did at one place in the model. */
    public record Note(Rewrite rewrite, boolean applied, String text) {}

    /** What an engine decided about a subject, such as {@link #INITIALISATION} or the name of a setting. */
    public record Decision(String subject, String text) {}

    /** Copies the lists. */
    public Explanation {
        notes = List.copyOf(notes);
        decisions = List.copyOf(decisions);
    }

    /** An explanation of the rewrites alone. */
    public Explanation(List<Note> notes) {
        this(notes, List.of());
    }

    /** This explanation with one more decision. */
    public Explanation withDecision(String subject, String text) {
        return new Explanation(
                notes,
                Stream.concat(decisions.stream(), Stream.of(new Decision(subject, text)))
                        .toList());
    }

    /** Whether a rewrite applied anywhere. */
    public boolean applied(Rewrite rewrite) {
        return notes.stream().anyMatch(note -> note.rewrite() == rewrite && note.applied());
    }

    @Override
    public String toString() {
        StringJoiner text = new StringJoiner("\n");
        for (Rewrite rewrite : Rewrite.values()) {
            List<Note> own =
                    notes.stream().filter(note -> note.rewrite() == rewrite).toList();
            for (Note note : own.subList(0, Math.min(own.size(), NOTES_PRINTED))) {
                text.add(rewrite + (note.applied() ? ": " : " (not applied): ") + note.text());
            }
            if (own.size() > NOTES_PRINTED) {
                text.add(rewrite + ": and " + (own.size() - NOTES_PRINTED) + " more notes");
            }
        }
        decisions.forEach(decision -> text.add(decision.subject() + ": " + decision.text()));
        return text.toString();
    }
}
