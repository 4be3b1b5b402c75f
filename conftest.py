def pytest_addoption(pluginmanager):
    pluginmanager.import_plugin("vlmbias.plugin.hooks")
