package parallax.report;

/** Text in a fixed-width font, with its lines as they are: code, or whatever prints itself. */
public final class Listing extends Figure {
    private final String text;

    private Listing(String title, String text) {
        super(title);
        this.text = text;
    }

    /** A listing of some text. */
    public static Listing of(String title, String text) {
        return new Listing(title, text);
    }

    @Override
    void write(Html html) {
        html.element("pre class=\"scroll\"", text);
    }
}
