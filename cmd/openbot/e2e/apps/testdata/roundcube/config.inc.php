<?php

$config['db_dsnw'] = 'sqlite:///${DIR}/roundcube.db';
$config['imap_host'] = '127.0.0.1:${IMAP_PORT}';
$config['smtp_host'] = '127.0.0.1:${SMTP_PORT}';
$config['smtp_user'] = '';
$config['mail_domain'] = 'office.test';
$config['create_default_folders'] = true;
$config['enable_spellcheck'] = false;
$config['temp_dir'] = '${DIR}';
$config['log_dir'] = '${DIR}';
