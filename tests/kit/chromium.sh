#!/usr/bin/env bash
# Starts $CHROMIUM without its address bar's popups, which take two thirds of the time that a new
# window does. Only the last --disable-features counts, so they are added to Playwright's own.
exec "$CHROMIUM" "${@/#--disable-features=/--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,}"
