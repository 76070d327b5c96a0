BEGIN TRANSACTION;
CREATE TABLE alarms (
	name TEXT NOT NULL,
	message TEXT NOT NULL,
	since DATETIME NOT NULL,
	PRIMARY KEY (name)
);
CREATE TABLE approvals (
	id TEXT NOT NULL,
	finding_id TEXT NOT NULL,
	action TEXT NOT NULL,
	mode TEXT NOT NULL,
	digest TEXT NOT NULL,
	requested_by TEXT NOT NULL,
	reason TEXT NOT NULL,
	lines JSON NOT NULL,
	attributes JSON NOT NULL,
	overrides JSON NOT NULL,
	requested_at DATETIME NOT NULL,
	expires_at DATETIME NOT NULL,
	state TEXT NOT NULL,
	decided_by TEXT,
	ticket TEXT,
	ticket_url TEXT, comment TEXT DEFAULT '' NOT NULL, obstacle TEXT DEFAULT '' NOT NULL, write_id TEXT,
	PRIMARY KEY (id)
);
CREATE TABLE audit (
	number INTEGER NOT NULL,
	at DATETIME NOT NULL,
	who TEXT NOT NULL,
	action TEXT NOT NULL,
	outcome TEXT NOT NULL,
	subject TEXT NOT NULL,
	reason TEXT NOT NULL,
	detail TEXT NOT NULL,
	previous TEXT NOT NULL,
	hash TEXT NOT NULL,
	PRIMARY KEY (number)
);
INSERT INTO "audit" VALUES(1,'2026-12-31 23:04:53.000000','trueup','finding','detected','fe627c1ce8e5','delay_seconds: 0 → 7','{"kind": "changed", "resource": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed", "severity": "medium", "status": "open", "workspace": "pulumi:shop:prod"}','0000000000000000000000000000000000000000000000000000000000000000','870dcae75fe1e9c0c35bead401ad81703ea3da14cf3b31bb4392c8d332997eab');
INSERT INTO "audit" VALUES(2,'2026-12-31 23:04:53.000000','trueup','finding','detected','f21c52a9fea7','delay_seconds: 0 → 7','{"kind": "changed", "resource": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted", "severity": "medium", "status": "open", "workspace": "pulumi:shop:prod"}','870dcae75fe1e9c0c35bead401ad81703ea3da14cf3b31bb4392c8d332997eab','e941731132beca9ae0b8738b4f00c7375ea72502acf78a6e7e5384753a03f531');
INSERT INTO "audit" VALUES(3,'2026-12-31 23:04:53.000000','trueup','finding','detected','553a578c420c','delay_seconds: 0 → 7','{"kind": "changed", "resource": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided", "severity": "medium", "status": "open", "workspace": "pulumi:shop:prod"}','e941731132beca9ae0b8738b4f00c7375ea72502acf78a6e7e5384753a03f531','d0b137a76f77602b216cd00cb5f51f56f75f3c94e874722f4bbdb6062d7bb9b9');
INSERT INTO "audit" VALUES(4,'2026-12-31 23:04:53.000000','trueup','finding','detected','2b91a9b2d8b6','value: (sensitive) → (sensitive #2)','{"kind": "changed", "resource": "Excepted", "severity": "medium", "status": "open", "workspace": "stack:000000000000/eu-west-1/app"}','d0b137a76f77602b216cd00cb5f51f56f75f3c94e874722f4bbdb6062d7bb9b9','0d32b4eae46d70b06d8847e615161582cc1b8f4b35c048ce84ddef3dc3021d69');
INSERT INTO "audit" VALUES(5,'2026-12-31 23:04:53.000000','trueup','finding','detected','aa62f5d1a977','retention_in_days: 30 → 7','{"kind": "changed", "resource": "Filed", "severity": "high", "status": "open", "workspace": "stack:000000000000/eu-west-1/app"}','0d32b4eae46d70b06d8847e615161582cc1b8f4b35c048ce84ddef3dc3021d69','72cb6ff7ca0302e20d1d3caeefc08eed27006f29f2e8ae2f1750bb9c762c5a02');
INSERT INTO "audit" VALUES(6,'2026-12-31 23:04:53.000000','trueup','finding','detected','73ae0f74e77d','retention_in_days: 30 → 7','{"kind": "changed", "resource": "Undecided", "severity": "high", "status": "open", "workspace": "stack:000000000000/eu-west-1/app"}','72cb6ff7ca0302e20d1d3caeefc08eed27006f29f2e8ae2f1750bb9c762c5a02','121baa693f1d7bee3bf4ad81797faf1d8a45bfbc7f78683666e03df2d68fc06d');
INSERT INTO "audit" VALUES(7,'2026-12-31 23:04:55.000000','operator','decision','baselined','aa62f5d1a977','planned work','{"detail": "trueup.baseline.json"}','121baa693f1d7bee3bf4ad81797faf1d8a45bfbc7f78683666e03df2d68fc06d','e508d2a7ccb6c8ca2c054fd602ef42e45f84636de3ff3a0811d088e46268fcdc');
INSERT INTO "audit" VALUES(8,'2026-12-31 23:04:55.000000','operator','decision','baselined','fe627c1ce8e5','planned work','{"detail": "trueup.baseline.json"}','e508d2a7ccb6c8ca2c054fd602ef42e45f84636de3ff3a0811d088e46268fcdc','0716f0c08669693274572bf2bd5789c830cb722a9c84c84065872a5141a27b41');
INSERT INTO "audit" VALUES(9,'2026-12-31 23:04:55.000000','operator','baseline','accepted','baseline','planned work','{"detail": "2 findings"}','0716f0c08669693274572bf2bd5789c830cb722a9c84c84065872a5141a27b41','7bdf4266651bce1f60fce164b518a866ddeac4c07791a4f638c04ad3d566e81d');
INSERT INTO "audit" VALUES(10,'2026-12-31 23:04:55.000000','trueup','finding','baselined','aa62f5d1a977','retention_in_days: 30 → 7','{"kind": "changed", "resource": "Filed", "severity": "high", "status": "baselined", "workspace": "stack:000000000000/eu-west-1/app"}','7bdf4266651bce1f60fce164b518a866ddeac4c07791a4f638c04ad3d566e81d','a3ae616b97607adc838b9b96bdf0fc8111be4a931165682f169e6f6c1c6e1ace');
INSERT INTO "audit" VALUES(11,'2026-12-31 23:04:55.000000','trueup','finding','baselined','fe627c1ce8e5','delay_seconds: 0 → 7','{"kind": "changed", "resource": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed", "severity": "medium", "status": "baselined", "workspace": "pulumi:shop:prod"}','a3ae616b97607adc838b9b96bdf0fc8111be4a931165682f169e6f6c1c6e1ace','71f76a310353a25c7166edcd815795509f1673c0899029537a708c2becf86ec9');
INSERT INTO "audit" VALUES(12,'2026-12-31 23:04:58.000000','operator','decision','excepted','f21c52a9fea7','planned work','{"detail": "delay_seconds", "until": "2125-07-25T23:04:58Z"}','71f76a310353a25c7166edcd815795509f1673c0899029537a708c2becf86ec9','ddde4c2fb1e11723fbbc74486f54fdcebb8423698743b93e3aae81f03b5fda63');
INSERT INTO "audit" VALUES(13,'2026-12-31 23:04:58.000000','operator','decision','excepted','2b91a9b2d8b6','planned work','{"detail": "value", "until": "2125-07-25T23:04:58Z"}','ddde4c2fb1e11723fbbc74486f54fdcebb8423698743b93e3aae81f03b5fda63','ab7d7903c4a4909d4bab7fd29a8a70a73c0a81aa5310b4bb324d19afc3b61c92');
CREATE TABLE baseline (
	finding_id TEXT NOT NULL,
	body TEXT NOT NULL,
	PRIMARY KEY (finding_id)
);
CREATE TABLE bookmarks (
	name TEXT NOT NULL,
	value JSON NOT NULL,
	PRIMARY KEY (name)
);
CREATE TABLE canary_runs (
	id TEXT NOT NULL,
	resource TEXT NOT NULL,
	who TEXT NOT NULL,
	started_at DATETIME NOT NULL,
	deadline DATETIME NOT NULL,
	prompted BOOLEAN NOT NULL,
	workspace TEXT,
	account TEXT,
	region TEXT,
	original TEXT,
	changed_at DATETIME,
	finding_id TEXT,
	detected_at DATETIME,
	delivered_at DATETIME,
	failure TEXT,
	finished_at DATETIME,
	PRIMARY KEY (id)
);
CREATE TABLE child_claims (
	target TEXT NOT NULL,
	address TEXT NOT NULL,
	family TEXT NOT NULL,
	parent TEXT NOT NULL,
	"key" TEXT NOT NULL,
	account TEXT
);
INSERT INTO "child_claims" VALUES('stack:000000000000/eu-west-1/app','Excepted','parameter_version','excepted','*','000000000000');
CREATE TABLE claims (
	target TEXT NOT NULL,
	address TEXT NOT NULL,
	resource_type TEXT NOT NULL,
	resource_id TEXT,
	arn TEXT,
	account TEXT,
	region TEXT
);
INSERT INTO "claims" VALUES('pulumi:shop:prod','urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed','aws_sqs_queue','filed','arn:aws:sqs:eu-west-1:123456789012:filed','123456789012','eu-west-1');
INSERT INTO "claims" VALUES('pulumi:shop:prod','urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted','aws_sqs_queue','excepted','arn:aws:sqs:eu-west-1:123456789012:excepted','123456789012','eu-west-1');
INSERT INTO "claims" VALUES('pulumi:shop:prod','urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided','aws_sqs_queue','undecided','arn:aws:sqs:eu-west-1:123456789012:undecided','123456789012','eu-west-1');
INSERT INTO "claims" VALUES('stack:000000000000/eu-west-1/app','Excepted','aws_ssm_parameter','excepted','arn:aws:ssm:eu-west-1:000000000000:parameter/excepted','000000000000','eu-west-1');
INSERT INTO "claims" VALUES('stack:000000000000/eu-west-1/app','Filed','aws_cloudwatch_log_group','filed','arn:aws:logs:eu-west-1:000000000000:log-group:filed','000000000000','eu-west-1');
INSERT INTO "claims" VALUES('stack:000000000000/eu-west-1/app','Undecided','aws_cloudwatch_log_group','undecided','arn:aws:logs:eu-west-1:000000000000:log-group:undecided','000000000000','eu-west-1');
CREATE TABLE coverage (
	scan_id INTEGER NOT NULL,
	target TEXT NOT NULL,
	status TEXT NOT NULL,
	reason TEXT,
	PRIMARY KEY (scan_id, target)
);
INSERT INTO "coverage" VALUES(1,'account:000000000000','checked',NULL);
INSERT INTO "coverage" VALUES(1,'account:123456789012','skipped','its inventory and stacks were not read: no credentials reach account 123456789012: they are for account 000000000000');
INSERT INTO "coverage" VALUES(1,'pulumi:shop:prod','checked','nothing was read on urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed, urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted, urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided: no credentials are known to reach the account');
INSERT INTO "coverage" VALUES(1,'stack:000000000000/eu-west-1/app','checked',NULL);
CREATE TABLE decisions (
	id INTEGER NOT NULL,
	finding_id TEXT NOT NULL,
	at DATETIME NOT NULL,
	who TEXT NOT NULL,
	verb TEXT NOT NULL,
	reason TEXT NOT NULL,
	detail TEXT NOT NULL,
	sighting TEXT NOT NULL,
	until DATETIME, covered JSON DEFAULT '{}' NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "decisions" VALUES(1,'aa62f5d1a977','2026-12-31 23:04:55.754780','operator','baselined','planned work','trueup.baseline.json','774c2407ee455c44f85f',NULL,'{"e87c789ba677": {"path": "retention_in_days", "mark": "d08ce36d350154d18065", "severity": "high", "category": "encryption", "opened_at": "2026-12-31T23:04:52.790648Z", "value_since": "2026-12-31T23:04:52.790648Z"}}');
INSERT INTO "decisions" VALUES(2,'fe627c1ce8e5','2026-12-31 23:04:55.754780','operator','baselined','planned work','trueup.baseline.json','45c8262906acae7dbc60',NULL,'{"eb97c6f75208": {"path": "delay_seconds", "mark": "2228680847042f51fa70", "severity": "medium", "category": "other", "opened_at": "2026-12-31T23:04:52.790648Z", "value_since": "2026-12-31T23:04:52.790648Z"}}');
INSERT INTO "decisions" VALUES(3,'f21c52a9fea7','2026-12-31 23:04:58.065684','operator','excepted','planned work','delay_seconds','45c8262906acae7dbc60','2125-07-25 23:04:58.018618','{"eb97c6f75208": {"path": "delay_seconds", "mark": "2228680847042f51fa70", "severity": "medium", "category": "other", "opened_at": "2026-12-31T23:04:52.790648Z", "value_since": "2026-12-31T23:04:52.790648Z"}}');
INSERT INTO "decisions" VALUES(4,'2b91a9b2d8b6','2026-12-31 23:04:58.108274','operator','excepted','planned work','value','e8e513ac2ea3f0c98399','2125-07-25 23:04:58.018618','{"67aaec28797e": {"path": "value", "mark": "59958ff5c39a9ca101f8", "severity": "medium", "category": "other", "opened_at": "2026-12-31T23:04:52.790648Z", "value_since": "2026-12-31T23:04:52.790648Z"}}');
CREATE TABLE exceptions (
	id TEXT NOT NULL,
	workspace TEXT NOT NULL,
	resource TEXT NOT NULL,
	attribute TEXT NOT NULL,
	who TEXT NOT NULL,
	reason TEXT NOT NULL,
	created_at DATETIME NOT NULL,
	until DATETIME NOT NULL,
	marks JSON NOT NULL,
	older_marks JSON NOT NULL,
	value TEXT,
	ended_at DATETIME, covered JSON DEFAULT '{}' NOT NULL, labels JSON DEFAULT '{}' NOT NULL, bound_to JSON,
	PRIMARY KEY (id)
);
INSERT INTO "exceptions" VALUES('8744ac87','pulumi:shop:prod','urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted','delay_seconds','operator','planned work','2026-12-31 23:04:58.060811','2125-07-25 23:04:58.018618','["2228680847042f51fa70"]','[]',NULL,NULL,'{"eb97c6f75208": {"path": "delay_seconds", "mark": "2228680847042f51fa70", "severity": "medium", "category": "other", "opened_at": "2026-12-31T23:04:52.790648Z", "value_since": "2026-12-31T23:04:52.790648Z"}}','{"2228680847042f51fa70": "delay_seconds: 0 \u2192 7"}','{"target": "pulumi:shop:prod", "address": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted", "resource_type": "aws_sqs_queue", "resource_id": "excepted", "arn": "arn:aws:sqs:eu-west-1:123456789012:excepted", "account": "123456789012", "region": "eu-west-1"}');
INSERT INTO "exceptions" VALUES('6fc7a829','stack:000000000000/eu-west-1/app','Excepted','value','operator','planned work','2026-12-31 23:04:58.107615','2125-07-25 23:04:58.018618','["59958ff5c39a9ca101f8"]','[]',NULL,NULL,'{"67aaec28797e": {"path": "value", "mark": "59958ff5c39a9ca101f8", "severity": "medium", "category": "other", "opened_at": "2026-12-31T23:04:52.790648Z", "value_since": "2026-12-31T23:04:52.790648Z"}}','{"59958ff5c39a9ca101f8": "value: (sensitive) \u2192 (sensitive #2)"}','{"target": "stack:000000000000/eu-west-1/app", "address": "Excepted", "resource_type": "aws_ssm_parameter", "resource_id": "excepted", "arn": "arn:aws:ssm:eu-west-1:000000000000:parameter/excepted", "account": "000000000000", "region": "eu-west-1"}');
CREATE TABLE finding_events (
	id INTEGER NOT NULL,
	finding_id TEXT NOT NULL,
	at DATETIME NOT NULL,
	event TEXT NOT NULL,
	kind TEXT NOT NULL,
	status TEXT NOT NULL,
	severity INTEGER NOT NULL,
	category TEXT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "finding_events" VALUES(1,'fe627c1ce8e5','2026-12-31 23:04:52.790648','opened','changed','open',1,'other');
INSERT INTO "finding_events" VALUES(2,'f21c52a9fea7','2026-12-31 23:04:52.790648','opened','changed','open',1,'other');
INSERT INTO "finding_events" VALUES(3,'553a578c420c','2026-12-31 23:04:52.790648','opened','changed','open',1,'other');
INSERT INTO "finding_events" VALUES(4,'2b91a9b2d8b6','2026-12-31 23:04:52.790648','opened','changed','open',1,'other');
INSERT INTO "finding_events" VALUES(5,'aa62f5d1a977','2026-12-31 23:04:52.790648','opened','changed','open',2,'encryption');
INSERT INTO "finding_events" VALUES(6,'73ae0f74e77d','2026-12-31 23:04:52.790648','opened','changed','open',2,'encryption');
INSERT INTO "finding_events" VALUES(7,'aa62f5d1a977','2026-12-31 23:04:55.772932','status','changed','baselined',2,'encryption');
INSERT INTO "finding_events" VALUES(8,'fe627c1ce8e5','2026-12-31 23:04:55.772932','status','changed','baselined',1,'other');
INSERT INTO "finding_events" VALUES(9,'f21c52a9fea7','2026-12-31 23:04:58.078040','status','changed','excepted',1,'other');
INSERT INTO "finding_events" VALUES(10,'2b91a9b2d8b6','2026-12-31 23:04:58.109569','status','changed','excepted',1,'other');
PRAGMA writable_schema=ON;
INSERT INTO sqlite_master(type,name,tbl_name,rootpage,sql)VALUES('table','finding_words','finding_words',0,'CREATE VIRTUAL TABLE finding_words USING fts5(id UNINDEXED, words, tokenize=''ascii'')');
CREATE TABLE 'finding_words_config'(k PRIMARY KEY, v) WITHOUT ROWID;
INSERT INTO "finding_words_config" VALUES('version',4);
CREATE TABLE 'finding_words_content'(id INTEGER PRIMARY KEY, c0, c1);
INSERT INTO "finding_words_content" VALUES(2456391847607138004,'73ae0f74e77d','73ae0f74e77d undecided aws cloudwatch log group undecided stack 000000000000 eu west 1 app 000000000000 eu west 1 arn aws logs eu west 1 000000000000 log group undecided nobody retention in days 30 7');
INSERT INTO "finding_words_content" VALUES(3781307993787563955,'f21c52a9fea7','f21c52a9fea7 urn pulumi prod shop aws sqs queue queue excepted aws sqs queue excepted pulumi shop prod 123456789012 eu west 1 arn aws sqs eu west 1 123456789012 excepted nobody delay seconds 0 7');
INSERT INTO "finding_words_content" VALUES(4982360391389571050,'553a578c420c','553a578c420c urn pulumi prod shop aws sqs queue queue undecided aws sqs queue undecided pulumi shop prod 123456789012 eu west 1 arn aws sqs eu west 1 123456789012 undecided nobody delay seconds 0 7');
INSERT INTO "finding_words_content" VALUES(7737628962611954784,'aa62f5d1a977','aa62f5d1a977 filed aws cloudwatch log group filed stack 000000000000 eu west 1 app 000000000000 eu west 1 arn aws logs eu west 1 000000000000 log group filed nobody retention in days 30 7');
INSERT INTO "finding_words_content" VALUES(7912294799590274560,'fe627c1ce8e5','fe627c1ce8e5 urn pulumi prod shop aws sqs queue queue filed aws sqs queue filed pulumi shop prod 123456789012 eu west 1 arn aws sqs eu west 1 123456789012 filed nobody delay seconds 0 7');
INSERT INTO "finding_words_content" VALUES(9052304568448410403,'2b91a9b2d8b6','2b91a9b2d8b6 excepted aws ssm parameter excepted stack 000000000000 eu west 1 app 000000000000 eu west 1 arn aws ssm eu west 1 000000000000 parameter excepted nobody value sensitive sensitive 2');
CREATE TABLE 'finding_words_data'(id INTEGER PRIMARY KEY, block BLOB);
INSERT INTO "finding_words_data" VALUES(1,X'06008146');
INSERT INTO "finding_words_data" VALUES(10,X'000000000101010001010101');
INSERT INTO "finding_words_data" VALUES(137438953473,X'0000074D0230309A9EBCF9B0B09AFFB30601012288AADFECD6AEE5E8370601012294AAA6FD90FFFECE1606010122020B30303030303030303030309185DBB5F7C793F6D40A01010A070CA4D2D792E699F18D8C0A01010A070C898FD5A7FC8381DEC30A010109070C0101319185DBB5F7C793F6D40A01010D07088998E1C3B8E98788DF080101160888AADFECD6AEE5E8370801011608938F95E2D782849C760A01010D0708819B919AB9FDFAB1A0080101160887F4C48DC28587AD230A01010C0708020B32333435363738393031329A9EBCF9B0B09AFFB3080101130C88AADFECD6AEE5E837080101130C94AAA6FD90FFFECE16080101130C010132BEE887F0D9E486E3230601011F020B6239316139623264386236BEE887F0D9E486E32306010102010233309185DBB5F7C793F6D406010121A4D2D792E699F18D8C06010121010C353533613537386334323063A2C99CE686DF80E7EA060101020101379185DBB5F7C793F6D4060101228998E1C3B8E98788DF0601012388AADFECD6AEE5E83706010123938F95E2D782849C7606010122819B919AB9FDFAB1A006010123020B33616530663734653737649185DBB5F7C793F6D406010102010C616136326635643161393737B5D8B2C8DDE185846006010102020270709185DBB5F7C793F6D40601010EA4D2D792E699F18D8C0601010E898FD5A7FC8381DEC30601010D0202726E9185DBB5F7C793F6D4060101138998E1C3B8E98788DF0601011788AADFECD6AEE5E83706010117938F95E2D782849C7606010113819B919AB9FDFAB1A00601011787F4C48DC28587AD2306010112020277739185DBB5F7C793F6D408010104128998E1C3B8E98788DF0A010107070E88AADFECD6AEE5E8370A010107070E938F95E2D782849C760801010412819B919AB9FDFAB1A00A010107070E87F4C48DC28587AD230801010411010A636C6F756477617463689185DBB5F7C793F6D406010105A4D2D792E699F18D8C060101050104646179739185DBB5F7C793F6D406010120A4D2D792E699F18D8C060101200204656C61799A9EBCF9B0B09AFFB30601012088AADFECD6AEE5E8370601012094AAA6FD90FFFECE1606010120010265759185DBB5F7C793F6D40A01010B07088998E1C3B8E98788DF080101140888AADFECD6AEE5E8370801011408938F95E2D782849C760A01010B0708819B919AB9FDFAB1A0080101140887F4C48DC28587AD230A01010A07080207786365707465649A9EBCF9B0B09AFFB30A01010B0611A4C9CAF7A9B3EBE3700A0101030615010C6632316335326139666561379A9EBCF9B0B09AFFB306010102020B6536323763316365386535B6F3C3E397DEFFB600060101020204696C6564B5D8B2C8DDE18584600A0101030716819B919AB9FDFAB1A00A01010B0611010567726F75709185DBB5F7C793F6D40801010716A4D2D792E699F18D8C08010107160102696E9185DBB5F7C793F6D40601011FA4D2D792E699F18D8C0601011F01036C6F679185DBB5F7C793F6D40801010616A4D2D792E699F18D8C08010106160401739185DBB5F7C793F6D406010115A4D2D792E699F18D8C0601011501066E6F626F64799185DBB5F7C793F6D40601011D8998E1C3B8E98788DF0601011F88AADFECD6AEE5E8370601011F938F95E2D782849C760601011D819B919AB9FDFAB1A00601011F87F4C48DC28587AD230601011B0109706172616D65746572BEE887F0D9E486E32308010106150203726F649A9EBCF9B0B09AFFB3080101050F88AADFECD6AEE5E837080101050F94AAA6FD90FFFECE16080101050F0205756C756D699A9EBCF9B0B09AFFB3080101040E88AADFECD6AEE5E837080101040E94AAA6FD90FFFECE16080101040E010571756575659A9EBCF9B0B09AFFB30A010109030688AADFECD6AEE5E8370A010109030694AAA6FD90FFFECE160A01010903060109726574656E74696F6E9185DBB5F7C793F6D40601011EA4D2D792E699F18D8C0601011E01077365636F6E64739A9EBCF9B0B09AFFB30601012188AADFECD6AEE5E8370601012194AAA6FD90FFFECE160601012103076E736974697665BEE887F0D9E486E3230801011D030203686F709A9EBCF9B0B09AFFB3080101060D88AADFECD6AEE5E837080101060D94AAA6FD90FFFECE16080101060D020271739A9EBCF9B0B09AFFB30A010108070E88AADFECD6AEE5E8370A010108070E94AAA6FD90FFFECE160A010108070E0202736DBEE887F0D9E486E323080101051102047461636B9185DBB5F7C793F6D406010109A4D2D792E699F18D8C06010109898FD5A7FC8381DEC3060101080109756E646563696465649185DBB5F7C793F6D40A010103071691C3C1B08F97ECF1160A01010B06110202726E9A9EBCF9B0B09AFFB30601010388AADFECD6AEE5E8370601010394AAA6FD90FFFECE1606010103010576616C7565BEE887F0D9E486E3230601011C0104776573749185DBB5F7C793F6D40A01010C07088998E1C3B8E98788DF080101150888AADFECD6AEE5E8370801011508938F95E2D782849C760A01010C0708819B919AB9FDFAB1A0080101150887F4C48DC28587AD230A01010B0708042A3A5A37101A1E1B441A1B2B525B26202D5B271B1A24231E211D56192F31342530172F31122D292B14');
CREATE TABLE 'finding_words_docsize'(id INTEGER PRIMARY KEY, sz BLOB);
INSERT INTO "finding_words_docsize" VALUES(2456391847607138004,X'0021');
INSERT INTO "finding_words_docsize" VALUES(3781307993787563955,X'0022');
INSERT INTO "finding_words_docsize" VALUES(4982360391389571050,X'0022');
INSERT INTO "finding_words_docsize" VALUES(7737628962611954784,X'0021');
INSERT INTO "finding_words_docsize" VALUES(7912294799590274560,X'0022');
INSERT INTO "finding_words_docsize" VALUES(9052304568448410403,X'001E');
CREATE TABLE 'finding_words_idx'(segid, term, pgno, PRIMARY KEY(segid, term)) WITHOUT ROWID;
INSERT INTO "finding_words_idx" VALUES(1,X'',2);
CREATE TABLE findings (
	id TEXT NOT NULL,
	workspace TEXT NOT NULL,
	kind TEXT NOT NULL,
	status TEXT NOT NULL,
	severity INTEGER NOT NULL,
	category TEXT NOT NULL,
	address TEXT,
	resource_type TEXT NOT NULL,
	resource_id TEXT,
	account TEXT,
	owner TEXT,
	opened_at DATETIME NOT NULL,
	due DATETIME,
	resolved_at DATETIME,
	recurrences INTEGER NOT NULL,
	body TEXT NOT NULL, words TEXT DEFAULT '' NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "findings" VALUES('553a578c420c','pulumi:shop:prod','changed','open',1,'other','urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided','aws_sqs_queue','undecided','123456789012','nobody','2026-12-31 23:04:52.790648','2126-12-07 23:04:52.790648',NULL,0,'{"id":"553a578c420c","kind":"changed","workspace":"pulumi:shop:prod","address":"urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided","resource_type":"aws_sqs_queue","summary":"delay_seconds: 0 → 7","changes":[{"path":"delay_seconds","declared":0,"recorded":0,"live":7}],"tool":"pulumi","resource_id":"undecided","arn":"arn:aws:sqs:eu-west-1:123456789012:undecided","account":"123456789012","region":"eu-west-1","rule":"built-in: other","due":"2126-12-07T23:04:52.790648Z","first_seen":"2026-12-31T23:04:52.790648Z","opened_at":"2026-12-31T23:04:52.790648Z","last_seen":"2026-12-31T23:04:52.790648Z","records":[{"path":"delay_seconds","mark":"2228680847042f51fa70","severity":"medium","category":"other","opened_at":"2026-12-31T23:04:52.790648Z","value_since":"2026-12-31T23:04:52.790648Z","key":"eb97c6f75208","due":"2126-12-07T23:04:52.790648Z","first_seen":"2026-12-31T23:04:52.790648Z"}]}','553a578c420c urn pulumi prod shop aws sqs queue queue undecided aws sqs queue undecided pulumi shop prod 123456789012 eu west 1 arn aws sqs eu west 1 123456789012 undecided nobody delay seconds 0 7');
INSERT INTO "findings" VALUES('73ae0f74e77d','stack:000000000000/eu-west-1/app','changed','open',2,'encryption','Undecided','aws_cloudwatch_log_group','undecided','000000000000','nobody','2026-12-31 23:04:52.790648','2126-12-07 23:04:52.790648',NULL,0,'{"id":"73ae0f74e77d","kind":"changed","workspace":"stack:000000000000/eu-west-1/app","address":"Undecided","resource_type":"aws_cloudwatch_log_group","summary":"retention_in_days: 30 → 7","changes":[{"path":"retention_in_days","declared":30,"recorded":30,"live":7,"assessment":{"stake":"logging","is_worse":true}}],"tool":"cloudformation","resource_id":"undecided","arn":"arn:aws:logs:eu-west-1:000000000000:log-group:undecided","account":"000000000000","region":"eu-west-1","severity":"high","category":"encryption","rule":"built-in: less-logging","due":"2126-12-07T23:04:52.790648Z","first_seen":"2026-12-31T23:04:52.790648Z","opened_at":"2026-12-31T23:04:52.790648Z","last_seen":"2026-12-31T23:04:52.790648Z","records":[{"path":"retention_in_days","mark":"d08ce36d350154d18065","severity":"high","category":"encryption","opened_at":"2026-12-31T23:04:52.790648Z","value_since":"2026-12-31T23:04:52.790648Z","key":"e87c789ba677","due":"2126-12-07T23:04:52.790648Z","first_seen":"2026-12-31T23:04:52.790648Z"}]}','73ae0f74e77d undecided aws cloudwatch log group undecided stack 000000000000 eu west 1 app 000000000000 eu west 1 arn aws logs eu west 1 000000000000 log group undecided nobody retention in days 30 7');
INSERT INTO "findings" VALUES('aa62f5d1a977','stack:000000000000/eu-west-1/app','changed','baselined',2,'encryption','Filed','aws_cloudwatch_log_group','filed','000000000000','nobody','2026-12-31 23:04:52.790648',NULL,NULL,0,'{"id":"aa62f5d1a977","kind":"changed","workspace":"stack:000000000000/eu-west-1/app","address":"Filed","resource_type":"aws_cloudwatch_log_group","summary":"retention_in_days: 30 → 7","changes":[{"path":"retention_in_days","declared":30,"recorded":30,"live":7,"assessment":{"stake":"logging","is_worse":true}}],"tool":"cloudformation","resource_id":"filed","arn":"arn:aws:logs:eu-west-1:000000000000:log-group:filed","account":"000000000000","region":"eu-west-1","status":"baselined","severity":"high","category":"encryption","rule":"built-in: less-logging","decision":"baselined, by operator on 2026-12-31T23:04:55Z: planned work","first_seen":"2026-12-31T23:04:52.790648Z","opened_at":"2026-12-31T23:04:52.790648Z","last_seen":"2026-12-31T23:04:52.790648Z","records":[{"path":"retention_in_days","mark":"d08ce36d350154d18065","severity":"high","category":"encryption","opened_at":"2026-12-31T23:04:52.790648Z","value_since":"2026-12-31T23:04:52.790648Z","key":"e87c789ba677","status":"baselined","first_seen":"2026-12-31T23:04:52.790648Z"}]}','aa62f5d1a977 filed aws cloudwatch log group filed stack 000000000000 eu west 1 app 000000000000 eu west 1 arn aws logs eu west 1 000000000000 log group filed nobody retention in days 30 7');
INSERT INTO "findings" VALUES('fe627c1ce8e5','pulumi:shop:prod','changed','baselined',1,'other','urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed','aws_sqs_queue','filed','123456789012','nobody','2026-12-31 23:04:52.790648',NULL,NULL,0,'{"id":"fe627c1ce8e5","kind":"changed","workspace":"pulumi:shop:prod","address":"urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed","resource_type":"aws_sqs_queue","summary":"delay_seconds: 0 → 7","changes":[{"path":"delay_seconds","declared":0,"recorded":0,"live":7}],"tool":"pulumi","resource_id":"filed","arn":"arn:aws:sqs:eu-west-1:123456789012:filed","account":"123456789012","region":"eu-west-1","status":"baselined","rule":"built-in: other","decision":"baselined, by operator on 2026-12-31T23:04:55Z: planned work","first_seen":"2026-12-31T23:04:52.790648Z","opened_at":"2026-12-31T23:04:52.790648Z","last_seen":"2026-12-31T23:04:52.790648Z","records":[{"path":"delay_seconds","mark":"2228680847042f51fa70","severity":"medium","category":"other","opened_at":"2026-12-31T23:04:52.790648Z","value_since":"2026-12-31T23:04:52.790648Z","key":"eb97c6f75208","status":"baselined","first_seen":"2026-12-31T23:04:52.790648Z"}]}','fe627c1ce8e5 urn pulumi prod shop aws sqs queue queue filed aws sqs queue filed pulumi shop prod 123456789012 eu west 1 arn aws sqs eu west 1 123456789012 filed nobody delay seconds 0 7');
INSERT INTO "findings" VALUES('f21c52a9fea7','pulumi:shop:prod','changed','excepted',1,'other','urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted','aws_sqs_queue','excepted','123456789012','nobody','2026-12-31 23:04:52.790648','2126-12-07 23:04:52.790648',NULL,0,'{"id":"f21c52a9fea7","kind":"changed","workspace":"pulumi:shop:prod","address":"urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted","resource_type":"aws_sqs_queue","summary":"delay_seconds: 0 → 7","changes":[{"path":"delay_seconds","declared":0,"recorded":0,"live":7}],"tool":"pulumi","resource_id":"excepted","arn":"arn:aws:sqs:eu-west-1:123456789012:excepted","account":"123456789012","region":"eu-west-1","status":"excepted","rule":"built-in: other","due":"2126-12-07T23:04:52.790648Z","decision":"excepted (delay_seconds) until 2125-07-25T23:04:58Z, by operator on 2026-12-31T23:04:58Z: planned work","first_seen":"2026-12-31T23:04:52.790648Z","opened_at":"2026-12-31T23:04:52.790648Z","last_seen":"2026-12-31T23:04:52.790648Z","records":[{"path":"delay_seconds","mark":"2228680847042f51fa70","severity":"medium","category":"other","opened_at":"2026-12-31T23:04:52.790648Z","value_since":"2026-12-31T23:04:52.790648Z","key":"eb97c6f75208","status":"excepted","due":"2126-12-07T23:04:52.790648Z","first_seen":"2026-12-31T23:04:52.790648Z"}]}','f21c52a9fea7 urn pulumi prod shop aws sqs queue queue excepted aws sqs queue excepted pulumi shop prod 123456789012 eu west 1 arn aws sqs eu west 1 123456789012 excepted nobody delay seconds 0 7');
INSERT INTO "findings" VALUES('2b91a9b2d8b6','stack:000000000000/eu-west-1/app','changed','excepted',1,'other','Excepted','aws_ssm_parameter','excepted','000000000000','nobody','2026-12-31 23:04:52.790648','2126-12-07 23:04:52.790648',NULL,0,'{"id":"2b91a9b2d8b6","kind":"changed","workspace":"stack:000000000000/eu-west-1/app","address":"Excepted","resource_type":"aws_ssm_parameter","summary":"value: (sensitive) → (sensitive #2)","changes":[{"path":"value","declared":"(sensitive)","recorded":"(sensitive)","live":"(sensitive #2)","masked":true,"seal":"3623"}],"tool":"cloudformation","resource_id":"excepted","arn":"arn:aws:ssm:eu-west-1:000000000000:parameter/excepted","account":"000000000000","region":"eu-west-1","status":"excepted","rule":"built-in: other","due":"2126-12-07T23:04:52.790648Z","decision":"excepted (value) until 2125-07-25T23:04:58Z, by operator on 2026-12-31T23:04:58Z: planned work","first_seen":"2026-12-31T23:04:52.790648Z","opened_at":"2026-12-31T23:04:52.790648Z","last_seen":"2026-12-31T23:04:52.790648Z","records":[{"path":"value","mark":"59958ff5c39a9ca101f8","severity":"medium","category":"other","opened_at":"2026-12-31T23:04:52.790648Z","value_since":"2026-12-31T23:04:52.790648Z","key":"67aaec28797e","masked":true,"status":"excepted","due":"2126-12-07T23:04:52.790648Z","first_seen":"2026-12-31T23:04:52.790648Z"}]}','2b91a9b2d8b6 excepted aws ssm parameter excepted stack 000000000000 eu west 1 app 000000000000 eu west 1 arn aws ssm eu west 1 000000000000 parameter excepted nobody value sensitive sensitive 2');
CREATE TABLE incident_changes (
	id INTEGER NOT NULL,
	incident TEXT NOT NULL,
	subject TEXT NOT NULL,
	who TEXT NOT NULL,
	reason TEXT NOT NULL,
	at DATETIME NOT NULL, covered JSON DEFAULT '{}' NOT NULL, resources JSON DEFAULT '[]' NOT NULL, older_marks JSON DEFAULT '[]' NOT NULL,
	PRIMARY KEY (id)
);
CREATE TABLE incidents (
	name TEXT NOT NULL,
	who TEXT NOT NULL,
	reason TEXT NOT NULL,
	opened_at DATETIME NOT NULL,
	closed_at DATETIME,
	PRIMARY KEY (name)
);
CREATE TABLE jobs (
	"key" TEXT NOT NULL,
	task TEXT NOT NULL,
	subject TEXT NOT NULL,
	lane TEXT NOT NULL,
	"trigger" TEXT NOT NULL,
	"full" BOOLEAN NOT NULL,
	details JSON NOT NULL,
	account TEXT,
	asked_at DATETIME NOT NULL,
	start_at DATETIME NOT NULL,
	ticket TEXT NOT NULL,
	state TEXT NOT NULL,
	attempts INTEGER NOT NULL,
	again JSON,
	result JSON,
	finished_at DATETIME,
	PRIMARY KEY ("key")
);
CREATE TABLE locks (
	id TEXT NOT NULL,
	scope TEXT NOT NULL,
	name TEXT NOT NULL,
	holder TEXT NOT NULL,
	reason TEXT NOT NULL,
	state TEXT NOT NULL,
	acquired_at DATETIME NOT NULL,
	expires_at DATETIME,
	PRIMARY KEY (id)
);
CREATE TABLE memories (
	target TEXT NOT NULL,
	topic TEXT NOT NULL,
	body JSON NOT NULL,
	PRIMARY KEY (target, topic)
);
INSERT INTO "memories" VALUES('pulumi:shop:prod','tags','{"target": "pulumi:shop:prod", "tool": "pulumi", "known_at": "2026-12-31T23:04:52.993797Z", "resources": [{"resource": {"arn": "arn:aws:sqs:eu-west-1:123456789012:filed", "account": "123456789012", "region": "eu-west-1", "resource_type": "aws:sqs/queue:Queue", "resource_id": "filed", "workspace": "pulumi:shop:prod", "address": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed"}}, {"resource": {"arn": "arn:aws:sqs:eu-west-1:123456789012:excepted", "account": "123456789012", "region": "eu-west-1", "resource_type": "aws:sqs/queue:Queue", "resource_id": "excepted", "workspace": "pulumi:shop:prod", "address": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted"}}, {"resource": {"arn": "arn:aws:sqs:eu-west-1:123456789012:undecided", "account": "123456789012", "region": "eu-west-1", "resource_type": "aws:sqs/queue:Queue", "resource_id": "undecided", "workspace": "pulumi:shop:prod", "address": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided"}}], "remote_state": true}');
INSERT INTO "memories" VALUES('stack:000000000000/eu-west-1/app','children','{"blocked": []}');
CREATE TABLE notices (
	id INTEGER NOT NULL,
	channel TEXT NOT NULL,
	subject TEXT NOT NULL,
	news TEXT NOT NULL,
	cause TEXT NOT NULL,
	severity INTEGER NOT NULL,
	body JSON NOT NULL,
	created_at DATETIME NOT NULL,
	send_at DATETIME NOT NULL,
	message TEXT,
	attempts INTEGER NOT NULL,
	delivered_at DATETIME,
	PRIMARY KEY (id)
);
CREATE TABLE place_counts (
	place TEXT NOT NULL,
	name TEXT NOT NULL,
	status TEXT NOT NULL,
	severity INTEGER NOT NULL,
	number INTEGER NOT NULL,
	PRIMARY KEY (place, name, status, severity)
);
INSERT INTO "place_counts" VALUES('workspace','pulumi:shop:prod','open',1,1);
INSERT INTO "place_counts" VALUES('account','123456789012','open',1,1);
INSERT INTO "place_counts" VALUES('workspace','stack:000000000000/eu-west-1/app','open',2,1);
INSERT INTO "place_counts" VALUES('account','000000000000','open',2,1);
INSERT INTO "place_counts" VALUES('workspace','stack:000000000000/eu-west-1/app','baselined',2,1);
INSERT INTO "place_counts" VALUES('account','000000000000','baselined',2,1);
INSERT INTO "place_counts" VALUES('workspace','pulumi:shop:prod','baselined',1,1);
INSERT INTO "place_counts" VALUES('account','123456789012','baselined',1,1);
INSERT INTO "place_counts" VALUES('workspace','pulumi:shop:prod','excepted',1,1);
INSERT INTO "place_counts" VALUES('account','123456789012','excepted',1,1);
INSERT INTO "place_counts" VALUES('workspace','stack:000000000000/eu-west-1/app','excepted',1,1);
INSERT INTO "place_counts" VALUES('account','000000000000','excepted',1,1);
CREATE TABLE scans (
	id INTEGER NOT NULL,
	started_at DATETIME NOT NULL,
	finished_at DATETIME NOT NULL,
	"trigger" TEXT NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "scans" VALUES(1,'2026-12-31 23:04:52.790648','2026-12-31 23:04:53.448128','manual');
CREATE TABLE sessions (
	hash TEXT NOT NULL,
	name TEXT NOT NULL,
	role TEXT NOT NULL,
	token_id TEXT,
	expires_at DATETIME NOT NULL,
	message TEXT, details JSON,
	PRIMARY KEY (hash)
);
CREATE TABLE sightings (
	target TEXT NOT NULL,
	event_id TEXT NOT NULL,
	at DATETIME NOT NULL,
	record JSON,
	PRIMARY KEY (target, event_id)
);
CREATE TABLE tag_records (
	kind TEXT NOT NULL,
	name TEXT NOT NULL,
	body TEXT NOT NULL,
	expires_at DATETIME,
	PRIMARY KEY (kind, name)
);
CREATE TABLE tag_writes (
	arn TEXT NOT NULL,
	"key" TEXT NOT NULL,
	value TEXT NOT NULL,
	at DATETIME NOT NULL,
	state TEXT NOT NULL,
	earlier JSON NOT NULL,
	PRIMARY KEY (arn, "key")
);
CREATE TABLE tallies (
	topic TEXT NOT NULL,
	"key" TEXT NOT NULL,
	number INTEGER NOT NULL,
	PRIMARY KEY (topic, "key")
);
INSERT INTO "tallies" VALUES('grade','open changed 1 other',1);
INSERT INTO "tallies" VALUES('open since','2026-12-31',2);
INSERT INTO "tallies" VALUES('new','2026-12-31',6);
INSERT INTO "tallies" VALUES('grade','open changed 2 encryption',1);
INSERT INTO "tallies" VALUES('scans','2026-12-31',1);
INSERT INTO "tallies" VALUES('grade','baselined changed 2 encryption',1);
INSERT INTO "tallies" VALUES('grade','baselined changed 1 other',1);
INSERT INTO "tallies" VALUES('grade','excepted changed 1 other',2);
CREATE TABLE targets (
	name TEXT NOT NULL,
	tool TEXT NOT NULL,
	root TEXT NOT NULL,
	status TEXT NOT NULL,
	reason TEXT,
	scanned_at DATETIME NOT NULL,
	complete_at DATETIME,
	warnings JSON NOT NULL,
	PRIMARY KEY (name)
);
INSERT INTO "targets" VALUES('stack:000000000000/eu-west-1/app','cloudformation','<root>','checked',NULL,'2026-12-31 23:04:52.790648','2026-12-31 23:04:52.790648','[]');
INSERT INTO "targets" VALUES('pulumi:shop:prod','pulumi','<root>','checked','nothing was read on urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed, urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted, urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided: no credentials are known to reach the account','2026-12-31 23:04:52.790648','2026-12-31 23:04:52.790648','[]');
INSERT INTO "targets" VALUES('account:000000000000','inventory','<root>','checked',NULL,'2026-12-31 23:04:52.790648','2026-12-31 23:04:52.790648','[]');
INSERT INTO "targets" VALUES('account:123456789012','inventory','<root>','skipped','its inventory and stacks were not read: no credentials reach account 123456789012: they are for account 000000000000','2026-12-31 23:04:52.790648',NULL,'[]');
CREATE TABLE tokens (
	id TEXT NOT NULL,
	name TEXT NOT NULL,
	role TEXT NOT NULL,
	hash TEXT NOT NULL,
	created_by TEXT NOT NULL,
	created_at DATETIME NOT NULL,
	expires_at DATETIME,
	revoked_at DATETIME,
	PRIMARY KEY (id)
);
CREATE TABLE troubles (
	name TEXT NOT NULL,
	error TEXT NOT NULL,
	since DATETIME NOT NULL,
	failures INTEGER NOT NULL,
	last_at DATETIME NOT NULL,
	PRIMARY KEY (name)
);
CREATE TABLE trueup_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT trueup_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "trueup_version" VALUES('0009');
CREATE TABLE watched (
	target TEXT NOT NULL,
	account TEXT,
	since DATETIME NOT NULL,
	stale_seconds FLOAT NOT NULL,
	complete_at DATETIME,
	tried BOOLEAN NOT NULL,
	PRIMARY KEY (target)
);
CREATE TABLE workers (
	id TEXT NOT NULL,
	host TEXT NOT NULL,
	lanes JSON NOT NULL,
	started_at DATETIME NOT NULL,
	seen_at DATETIME NOT NULL,
	PRIMARY KEY (id)
);
CREATE TABLE writes (
	id TEXT NOT NULL,
	finding_id TEXT NOT NULL,
	action TEXT NOT NULL,
	who TEXT NOT NULL,
	reason TEXT NOT NULL,
	account TEXT,
	unattended BOOLEAN NOT NULL,
	started_at DATETIME NOT NULL,
	attributes JSON NOT NULL,
	removed JSON,
	state TEXT NOT NULL,
	finished_at DATETIME,
	PRIMARY KEY (id)
);
CREATE INDEX ix_scans_started_at ON scans (started_at);
CREATE INDEX ix_claims_target ON claims (target);
CREATE INDEX ix_claims_arn ON claims (arn);
CREATE INDEX ix_claims_resource_id ON claims (resource_id);
CREATE INDEX ix_claims_account ON claims (account);
CREATE INDEX ix_child_claims_parent ON child_claims (parent);
CREATE INDEX ix_child_claims_target ON child_claims (target);
CREATE INDEX ix_findings_workspace ON findings (workspace);
CREATE INDEX ix_findings_status ON findings (status);
CREATE INDEX ix_finding_events_finding_id ON finding_events (finding_id);
CREATE INDEX ix_finding_events_at ON finding_events (at);
CREATE INDEX ix_audit_subject ON audit (subject);
CREATE INDEX ix_audit_at ON audit (at);
CREATE TRIGGER audit_no_update BEFORE update ON audit BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE TRIGGER audit_no_delete BEFORE delete ON audit BEGIN SELECT RAISE(ABORT, 'the audit trail is append-only'); END;
CREATE INDEX ix_decisions_finding_id ON decisions (finding_id);
CREATE INDEX ix_exceptions_ended_at ON exceptions (ended_at);
CREATE INDEX ix_incident_changes_incident ON incident_changes (incident);
CREATE INDEX ix_approvals_finding_id ON approvals (finding_id);
CREATE INDEX ix_approvals_state ON approvals (state);
CREATE INDEX ix_writes_finding_id ON writes (finding_id);
CREATE INDEX ix_writes_state ON writes (state);
CREATE INDEX ix_writes_started_at ON writes (started_at);
CREATE INDEX ix_tag_records_expires_at ON tag_records (expires_at);
CREATE INDEX ix_jobs_state ON jobs (state);
CREATE INDEX ix_sightings_at ON sightings (at);
CREATE INDEX ix_notices_delivered_at ON notices (delivered_at);
CREATE INDEX ix_notices_subject ON notices (subject);
CREATE INDEX findings_in_order ON findings (status, severity, opened_at, id, due);
CREATE INDEX findings_by_workspace ON findings (workspace, status, severity, opened_at, id);
CREATE INDEX findings_by_owner ON findings (owner, status, severity, opened_at, id);
CREATE INDEX findings_by_kind ON findings (kind, status, severity, opened_at, id);
CREATE INDEX findings_by_category ON findings (category, status, severity, opened_at, id);
CREATE INDEX ix_findings_resource_id ON findings (resource_id);
CREATE INDEX ix_findings_address ON findings (address);
CREATE INDEX findings_by_account ON findings (account, status, severity, opened_at, id);
PRAGMA writable_schema=OFF;
COMMIT;
