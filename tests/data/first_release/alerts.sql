PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE record (kind TEXT, key TEXT, value TEXT, PRIMARY KEY (kind, key));
INSERT INTO "record" VALUES('told east','store A','{"key":"store A","kind":"low","audience":"stores","text":"A is low","when_cleared":"A is back","regions":["华东"],"day":"2026-11-11"}');
COMMIT;
