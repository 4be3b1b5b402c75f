pytest_plugins = ["vlmbias.plugin.hooks"]
