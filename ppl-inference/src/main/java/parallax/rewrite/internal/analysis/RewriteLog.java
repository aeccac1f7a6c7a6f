package parallax.rewrite.internal.analysis;

import java.util.List;
import parallax.rewrite.Explanation;
import parallax.rewrite.Rewrite;

/** Where one rewrite says what it did. */
public record RewriteLog(Rewrite rewrite, List<Explanation.Note> entries) {
    public void recordApplied(String text) {
        entries.add(new Explanation.Note(rewrite, true, text));
    }

    public void recordNotApplied(String text) {
        entries.add(new Explanation.Note(rewrite, false, text));
    }

    /** Says why a site is not eliminated, in place of any earlier reason. */
    public void recordReason(String site, String reason) {
        retractReason(site);
        recordNotApplied(describeKept(site) + reason);
    }

    public void retractReason(String site) {
        entries.removeIf(note -> note.rewrite() == rewrite && note.text().startsWith(describeKept(site)));
    }

    private static String describeKept(String site) {
        return "\"" + site + "\" stays, because ";
    }

    public void recordNotAppliedIfEmpty(String text) {
        if (entries.stream().noneMatch(note -> note.rewrite() == rewrite)) {
            recordNotApplied(text);
        }
    }
}
