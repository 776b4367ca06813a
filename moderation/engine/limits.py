"""The most that Menshen reads of one text, mail or archive."""

MAX_TEXT_LENGTH = 100_000  # characters

MAX_MAIL_BYTES = 50 * 2**20  # room for a 35 MB attachment in base64
MAX_MAIL_PARTS = 1000
MAX_MAIL_DEPTH = 30
MAX_HEADER_BYTES = 2**20  # the headers of all of a mail's parts together

# Past these, a mail is read in part and says so.
MAX_BODY_BYTES = 5 * 2**20  # of text and HTML parts, still encoded
MAX_BODY_LENGTH = 1_000_000  # characters of text and links in them, before white space is collapsed
MAX_HTML_TAGS = 100_000

MAX_ARCHIVE_DEPTH = 4  # a tar.gz is two layers
MAX_EXPANSION = 500  # bytes unpacked for each byte read
FREE_EXPANSION_BYTES = 16 * 2**20  # up to here, any ratio is harmless
MAX_NESTED_ZIP_BYTES = 256 * 2**20  # a zip in an archive or a pipe has to be held in memory
