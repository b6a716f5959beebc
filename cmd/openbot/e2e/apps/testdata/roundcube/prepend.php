<?php

// Debian's Roundcube looks in /var/lib/roundcube unless it is told that it lies elsewhere.
define('INSTALL_PATH', '${ROOT}/var/lib/roundcube/');
