"""Memories of a made-up web shop, each with a later task that it should inform. All are model-labelled.

The weights of a search and the floors for advice were chosen on the cases at even places, so those at odd places measure them fairly.
"""

# ruff: noqa: E501

from aicode.context.memory.model import BLOCKED, BROKE, mistake_text

# What the first task was | how it went wrong | what mended it | the later task
_MISTAKES = """
Add a percentage discount to the cart|test_total: assert 17.991 == 17.99|Amounts are now Decimal and rounded to cents after the discount.|Let shoppers redeem coupons that take something off the price
Show the delivery date on the order page|test_eta: can't compare offset-naive and offset-aware datetimes|Used timezone-aware UTC datetimes throughout.|Tell the customer what day their parcel arrives
Add pagination to the product list endpoint|The last page repeats rows because the query has no stable order.|Ordered by id as a tie-breaker.|Return the catalogue API's items in pages of fifty
Let users upload a profile picture|The file name is joined to the path unchecked, so ../ escapes the media folder.|Files are stored under a generated name.|Accept avatar images from account settings
Add a search box for orders|The search text is formatted into the SQL string, which allows injection.|Switched to bound parameters.|Let admins filter the order table by typing a customer name
Retry failed payment requests|test_charge_once: assert 2 == 1|Each charge now sends an idempotency key.|Try the card charge again when the gateway times out
Export invoices as CSV|test_export: UnicodeEncodeError: 'ascii' codec can't encode character|The file is opened as UTF-8.|Download billing history as a spreadsheet
Cache product details in Redis|test_price_update: assert 10 == 12|The cache key is deleted when a product is saved.|Speed up the item page by keeping lookups in memory
Add a phone column to the customers table|test_migrate: NOT NULL constraint failed: customers.phone|The migration gives the column a default.|Write a schema migration that stores each customer's birthday
Send a welcome email after signup|test_signup: ConnectionRefusedError: smtp|Mail goes through the outbox queue, which tests replace.|Mail new members a greeting when they register
Add password reset|The reset token never expires and can be used twice.|Tokens last one hour and are deleted on use.|Help people who forgot their login credentials get back in
Decrease stock when an order is placed|test_concurrent_orders: assert -1 >= 0|The row is locked with select_for_update.|Stop overselling when two buyers take the last unit in inventory
Parse the supplier's XML feed|test_feed: KeyError: 'gtin'|Missing optional elements are read as None.|Import the vendor's nightly product feed
Add a dark mode toggle|The page flashes white because the theme is applied after hydration.|The theme class is set by an inline script in the head.|Offer a night colour scheme in the storefront
Rate limit the login endpoint|The limiter keys on X-Forwarded-For, which any client can set.|It keys on the address given by the trusted proxy.|Throttle repeated sign-in attempts
Handle Stripe webhooks|test_webhook: SignatureVerificationError|The signature is checked against the raw body, before JSON parsing.|Process callbacks from the payment provider for disputes
Generate slugs for categories|test_slug: IntegrityError: UNIQUE constraint failed: category.slug|A counter is appended when the slug is taken.|Give blog posts readable URLs made from their titles
List orders with their items in the admin|test_queries: 101 queries executed, 3 expected|Added prefetch_related for the items.|The back office order overview is slow, cut its database round trips
Translate the checkout into German|test_i18n: assert '1,234.50' == '1.234,50'|Numbers go through the locale formatter.|Localise the shop for French customers
Add soft delete to products|test_listing: deleted product still listed|The default manager excludes rows with deleted_at set.|Archive discontinued products instead of removing them
Resize product photos on upload|test_thumb: cannot write mode RGBA as JPEG|Images are converted to RGB first.|Make thumbnails for the picture gallery
Schedule the nightly sales report|The job runs twice on the night that clocks go back.|The schedule is in UTC.|Run a cron task each morning that summarises revenue
Calculate VAT for EU orders|test_vat: assert 19.0 == 0|Business buyers with a valid VAT id are reverse charged.|Work out sales tax for companies buying from abroad
Add refunds for part of an order|A refund can exceed what was paid when two are issued.|The sum of earlier refunds is checked first.|Give money back for a single returned item
Log each API request|The Authorization header is written to the log.|Sensitive headers are filtered out.|Add access logging middleware
Build the Docker image in CI|build: error: pg_config executable not found|Installed libpq-dev in the build stage.|Containerise the worker service
Show customer reviews on the product page|Review text is rendered with the safe filter, which allows script injection.|Removed the filter so that the text is escaped.|Display buyers' comments and ratings under each item
Validate postcodes in the address form|test_postcode: assert 1234 == '01234'|Postcodes are kept as strings.|Check ZIP codes when someone enters where to ship
Merge the guest cart on login|test_merge: assert 1 == 3|Quantities of the same product are added up.|Keep an anonymous visitor's basket after they sign in
Push order status over a websocket|test_socket: RuntimeError: Event loop is closed|The listener task is cancelled on disconnect.|Stream live shipment updates to the browser
"""
# Its type | the memory | the later task
_WRITTEN = """
decision|We use PostgreSQL full-text search and will not add Elasticsearch.|Make product lookup tolerate typos with a search engine
preference|Write tests with plain pytest functions and fixtures, never unittest classes.|Cover the shipping module with unit tests
decision|Feature flags live in the flags table and are read through flags.enabled().|Roll the new header out to ten percent of users behind a toggle
pattern|Outgoing HTTP calls go through clients/base.py, which sets a five second timeout.|Call the carrier's REST service to get tracking numbers
preference|Do not add npm packages without asking; bundle size is capped at 200 kB.|Install a JavaScript charting library for the dashboard
decision|Public identifiers are UUIDs, so that nobody can guess how many orders we have.|Expose a sequential order number in the URL
pattern|Long work goes to Celery tasks, which take ids and never model instances.|Move PDF generation to a background worker
decision|Deleting an account must anonymise its orders, which we keep ten years for GDPR and accounting.|Let a user erase their personal data
preference|Every button needs a visible focus ring and an aria-label if it has only an icon.|Make the toolbar accessible to screen readers
pattern|API errors are returned as problem+json with a stable code field.|Respond with a helpful message when the endpoint gets a bad request
decision|Sessions are stored in signed cookies and last fourteen days.|Keep people logged in for longer
concept|A bundle is a product made of other products, and its stock is the least of theirs.|Sell gift sets that combine several items
decision|Static assets are served from the CDN with hashed file names.|Browsers keep showing the old stylesheet after a deploy
preference|Changelog entries go under Unreleased, one line each, in the imperative.|Write the release notes for version 3
pattern|Permissions are checked in policies.py, never in views.|Only staff with the manager role may edit prices
decision|Weights are stored in grams and dimensions in millimetres.|Show how heavy a parcel is in pounds and ounces
concept|Loyalty points expire twelve months after the last purchase.|Remind members before their rewards lapse
pattern|Settings come from environment variables through settings/env.py.|Make the bucket name configurable per deployment
decision|The mobile app pins API version 2, so its fields may be added to but never renamed.|Rename the qty field in the API response
code_snippet|Freeze the clock in tests with time_machine.travel(date, tick=False).|Fix the flaky test that fails around midnight
decision|Database backups run hourly and are restored to staging every Sunday.|Document disaster recovery for Postgres
preference|Use CSS grid and our spacing tokens; no pixel margins.|Rework the footer layout and its padding
concept|A wishlist is private unless its owner creates a share link.|Let shoppers send their saved favourites to a friend
pattern|Metrics are Prometheus counters named shop_<noun>_total.|Instrument the queue so that we can monitor it in Grafana
decision|Exchange rates are fetched once a day from the ECB and frozen on the order.|Support paying in dollars and other currencies
decision|Subscriptions renew on the same day of the month, or the last day when it is shorter.|Implement recurring billing
pattern|Sitemaps are split at 50,000 URLs and listed in robots.txt.|Help Google crawl and index our pages
preference|Type hints are required on public functions, and mypy runs in strict mode.|Annotate the untyped helpers
decision|Two-factor codes are TOTP only, because SMS can be hijacked.|Add a second authentication step by text message
concept|Orders over 500 euros from a new account are held for a manual fraud review.|Flag suspicious high-value purchases
"""
# For each mistake in turn, a later task that keeps some of its words, as most real ones do.
_NEAR = """
Apply a fixed discount to the whole cart
Put the expected delivery date in the confirmation email
Paginate the list of orders too
Allow uploading a banner picture for a shop
Add order search to the admin
Retry refunds when the payment provider is down
Add a CSV export for customers
Cache the category tree in Redis
Add a nickname column to customers
Send an email when the signup is confirmed
Let admins trigger a password reset
Put stock back when an order is cancelled
Support a second supplier's feed
Remember the dark mode choice
Put a rate limit on the signup endpoint
Handle the Stripe refund webhook
Regenerate the slug when a category is renamed
Show item counts in the admin's order list
Translate the emails into German
Soft delete customers as well
Crop photos to a square when they are uploaded
Add a weekly sales report
Show VAT separately on EU invoices
Email the customer when a partial refund is paid
Include the duration in the API request log
Make the Docker image smaller
Let sellers reply to customer reviews
Add a county field to the address form and validate it
Expire guest carts after a week
Reconnect the order status websocket when it drops
"""
# A word or an identifier that one memory has | a question around it
_RARE = """
select_for_update|where did we need {} before
gtin|what went wrong with {} last spring
X-Forwarded-For|is {} safe to rely on here
prefetch_related|examples of {} in our shop
deleted_at|who reads the {} column
RGBA|the page breaks on {} input
libpq-dev|why is {} among the packages
pg_config|my laptop has no {}
ECB|is the {} source still reachable
TOTP|notes on {} for the customer help page
time_machine|did we settle on {} as a dependency
policies.py|what belongs in {}
robots.txt|who generates the {} file
Elasticsearch|cost of hosting {} for the shop
idempotency|which requests have {}
smtp|staging cannot reach {}
hydration|warning about {} in the browser console
GDPR|the lawyer asked about {}
UnicodeEncodeError|a customer reported {} yesterday
Celery|upgrade {} to the newest release
mypy|{} is slow in the pipeline
aria-label|the designer wants an {} on the cart
Prometheus|{} is out of disk space
UUIDs|are {} slow as database keys
CDN|the {} bill has doubled
KeyError|production shows a {} at night
outbox|how large can the {} grow
tie-breaker|do we have a {} anywhere
Stripe|the {} account was migrated
problem+json|does the mobile client understand {}
"""
UNRELATED = """
Fix the typo in the README
Add a favicon
Upgrade ruff and fix what it reports
Remove the unused imports in utils.py
Add a store locator with a map
Write a script that counts lines of code
Add an FAQ page
Rename the helper module to common
Show a cookie banner
Add a keyboard shortcut for opening the menu
Implement a binary search tree
Add a contributing guide
Fix the failing test
Make the logo link to the home page
Print barcodes on warehouse labels
Add a size chart for shoes
Replace the Makefile with a justfile
Add a live chat widget
Show breadcrumbs above the heading
Refactor the code to be easier to read
Add a function that reverses a string
Update the copyright year
Embed a video on the about page
Create a 404 page with an illustration
Sort the countries dropdown alphabetically
Add an editorconfig file
Show recently viewed items in the sidebar
Add a careers page with open positions
Compare two products side by side
Fix the crash when the list is empty
Add a command that prints the version
Split the big views file into smaller modules
Add a newsletter popup on the home page
Show opening hours for public holidays
Delete the dead code in legacy.py
Add a test for the Fibonacci function
Add a countdown banner for Black Friday
Let the user choose gift wrapping at checkout
Change the font of headings
Convert temperatures from Celsius to Fahrenheit
""".strip().split("\n")


def _mistake(task: str, problem: str, fix: str, later: str) -> tuple[str, str, str]:
    label = BROKE if problem.startswith(("test_", "build:")) else BLOCKED
    return "mistake", mistake_text(label + problem, task, fix), later


CASES = [
    *(_mistake(*line.split("|")) for line in _MISTAKES.strip().split("\n")),
    *(tuple(line.split("|")) for line in _WRITTEN.strip().split("\n")),
]
"""Each is a type, a memory and a task."""
REWORDED = [(kind, text, task) for (kind, text, _), task in zip(CASES, _NEAR.strip().split("\n"), strict=False)]


def _naming(word: str, question: str) -> tuple[str, str, str]:
    [(kind, text, _)] = [case for case in CASES if word in case[1]]
    return kind, text, question.format(word)


_WORDS = [line.split("|") for line in _RARE.strip().split("\n")]
RARE_ALONE = [_naming(word, "{}") for word, _ in _WORDS]
RARE_WITHIN = [_naming(word, question) for word, question in _WORDS]
