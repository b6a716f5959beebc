"""Makes the site's tables, its pages, and the user "desk" with the password that is the first argument."""

import sys

import django
from django.core.management import call_command


def seed(password):
    # Models can be imported only after django.setup().
    from django.contrib.auth.models import Group, User
    from news.models import Article
    from wagtail.models import Collection, Locale, Page, Site

    call_command("migrate", run_syncdb=True, verbosity=0)
    User.objects.create_superuser("desk", "desk@office.test", password)
    User.objects.create_user("intern", "intern@office.test", first_name="Summer", last_name="Intern")
    Group.objects.create(name="Editors")
    Locale.objects.create(language_code="en")
    Collection.add_root(name="Root")
    home = Page.add_root(title="Root", slug="root").add_child(instance=Page(title="Home", slug="home"))
    Site.objects.create(hostname="127.0.0.1", root_page=home, is_default_site=True)

    def add(parent, title, body=""):
        page = parent.add_child(instance=Article(title=title, body=body))
        page.save_revision().publish()
        return page

    add(home, "Opening hours", "<p>We open at <b>nine</b>.</p><p>We close at five.</p>")
    add(home, "Fire drill", "<p>Leave by the north stairs and wait outside.</p>")
    add(home, "Canteen")
    add(home, "Old price list")
    guides = add(home, "Guides")
    for title in ["Parking", "Printing", "Visitors"]:
        add(guides, title)


django.setup()
seed(sys.argv[1])
