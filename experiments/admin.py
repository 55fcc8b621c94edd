"""The admin site. Each subject registers its own pages."""

from django.contrib import admin

import experiments.accounts.admin
import experiments.library.admin  # noqa: F401

admin.site.site_header = admin.site.site_title = "rankweb admin"
admin.site.index_title = "Curation and accounts"
