"""Limits of size and nesting. Each is far above what an honest page needs."""

MEBIBYTE = 2**20

MAX_WIKITEXT = 2 * MEBIBYTE  # characters; MediaWiki itself refuses to save a larger page
MAX_TITLE = 255  # characters; MediaWiki allows as many bytes
MAX_HTML = 8 * MEBIBYTE  # bytes of a rendered page
MAX_DOCUMENT = 2 * MEBIBYTE  # bytes of a plain-text document, unpacked
MAX_API_REPLY = 64 * MEBIBYTE  # bytes; MediaWiki sends at most 8 MiB of content, before escaping
MAX_SITE_PAGES = 200_000  # a site that makes up pages as it goes has no end

MAX_TEMPLATE_DEPTH = 20  # templates and links inside one another, as written
MAX_CALL_DEPTH = 60  # templates that use other templates, or themselves
MAX_TEMPLATE_CALLS = 50_000  # on one page, those made by other templates included
MAX_TEMPLATE_ARGUMENTS = 100_000  # on one page, as written
MAX_EXPANSION = 16 * MEBIBYTE  # characters that a page's calls may read and write
MAX_ELEMENT_DEPTH = 100  # HTML or XML elements inside one another
MAX_ELEMENTS = 200_000  # on one page
MAX_TABLE_COLUMNS = 1_000
MAX_TABLE_CELLS = 100_000  # in the tables of one page, once spans are resolved

TOO_MUCH_WIKITEXT = f"more than {MAX_WIKITEXT // MEBIBYTE} MiB of wikitext"
TOO_MANY_CALLS = f"more than {MAX_TEMPLATE_CALLS:,} template calls"
TOO_MUCH_HTML = f"more than {MAX_HTML // MEBIBYTE} MiB of HTML"
