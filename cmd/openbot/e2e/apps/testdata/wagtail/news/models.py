from django.db import models
from wagtail import blocks
from wagtail.fields import RichTextField, StreamField
from wagtail.models import Page


class Article(Page):
    date = models.DateField(null=True, blank=True)
    body = RichTextField(blank=True)
    photo = models.ForeignKey("wagtailimages.Image", null=True, blank=True, on_delete=models.SET_NULL)
    extras = StreamField([("heading", blocks.CharBlock()), ("quote", blocks.BlockQuoteBlock())], blank=True)

    content_panels = (*Page.content_panels, "date", "body", "photo", "extras")
    preview_modes = ()
