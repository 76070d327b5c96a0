SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET transaction_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE FUNCTION public.audit_append_only() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE EXCEPTION 'the audit trail is append-only'; END $$;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.alarms (
    name text NOT NULL,
    message text NOT NULL,
    since timestamp without time zone NOT NULL
);
CREATE TABLE public.approvals (
    id text NOT NULL,
    finding_id text NOT NULL,
    action text NOT NULL,
    mode text NOT NULL,
    digest text NOT NULL,
    requested_by text NOT NULL,
    reason text NOT NULL,
    lines json NOT NULL,
    attributes json NOT NULL,
    overrides json NOT NULL,
    requested_at timestamp without time zone NOT NULL,
    expires_at timestamp without time zone NOT NULL,
    state text NOT NULL,
    decided_by text,
    ticket text,
    ticket_url text,
    comment text DEFAULT ''::text NOT NULL,
    obstacle text DEFAULT ''::text NOT NULL,
    write_id text
);
CREATE TABLE public.audit (
    number integer NOT NULL,
    at timestamp without time zone NOT NULL,
    who text NOT NULL,
    action text NOT NULL,
    outcome text NOT NULL,
    subject text NOT NULL,
    reason text NOT NULL,
    detail text NOT NULL,
    previous text NOT NULL,
    hash text NOT NULL
);
CREATE TABLE public.baseline (
    finding_id text NOT NULL,
    body text NOT NULL
);
CREATE TABLE public.bookmarks (
    name text NOT NULL,
    value json NOT NULL
);
CREATE TABLE public.canary_runs (
    id text NOT NULL,
    resource text NOT NULL,
    who text NOT NULL,
    started_at timestamp without time zone NOT NULL,
    deadline timestamp without time zone NOT NULL,
    prompted boolean NOT NULL,
    workspace text,
    account text,
    region text,
    original text,
    changed_at timestamp without time zone,
    finding_id text,
    detected_at timestamp without time zone,
    delivered_at timestamp without time zone,
    failure text,
    finished_at timestamp without time zone
);
CREATE TABLE public.child_claims (
    target text NOT NULL,
    address text NOT NULL,
    family text NOT NULL,
    parent text NOT NULL,
    key text NOT NULL,
    account text
);
CREATE TABLE public.claims (
    target text NOT NULL,
    address text NOT NULL,
    resource_type text NOT NULL,
    resource_id text,
    arn text,
    account text,
    region text
);
CREATE TABLE public.coverage (
    scan_id integer NOT NULL,
    target text NOT NULL,
    status text NOT NULL,
    reason text
);
CREATE TABLE public.decisions (
    id integer NOT NULL,
    finding_id text NOT NULL,
    at timestamp without time zone NOT NULL,
    who text NOT NULL,
    verb text NOT NULL,
    reason text NOT NULL,
    detail text NOT NULL,
    sighting text NOT NULL,
    until timestamp without time zone,
    covered json DEFAULT '{}'::json NOT NULL
);
CREATE SEQUENCE public.decisions_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.decisions_id_seq OWNED BY public.decisions.id;
CREATE TABLE public.exceptions (
    id text NOT NULL,
    workspace text NOT NULL,
    resource text NOT NULL,
    attribute text NOT NULL,
    who text NOT NULL,
    reason text NOT NULL,
    created_at timestamp without time zone NOT NULL,
    until timestamp without time zone NOT NULL,
    marks json NOT NULL,
    older_marks json NOT NULL,
    value text,
    ended_at timestamp without time zone,
    covered json DEFAULT '{}'::json NOT NULL,
    labels json DEFAULT '{}'::json NOT NULL,
    bound_to json
);
CREATE TABLE public.finding_events (
    id integer NOT NULL,
    finding_id text NOT NULL,
    at timestamp without time zone NOT NULL,
    event text NOT NULL,
    kind text NOT NULL,
    status text NOT NULL,
    severity integer NOT NULL,
    category text NOT NULL
);
CREATE SEQUENCE public.finding_events_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.finding_events_id_seq OWNED BY public.finding_events.id;
CREATE TABLE public.findings (
    id text NOT NULL,
    workspace text NOT NULL,
    kind text NOT NULL,
    status text NOT NULL,
    severity integer NOT NULL,
    category text NOT NULL,
    address text,
    resource_type text NOT NULL,
    resource_id text,
    account text,
    owner text,
    opened_at timestamp without time zone NOT NULL,
    due timestamp without time zone,
    resolved_at timestamp without time zone,
    recurrences integer NOT NULL,
    body text NOT NULL,
    words text DEFAULT ''::text NOT NULL
);
CREATE TABLE public.incident_changes (
    id integer NOT NULL,
    incident text NOT NULL,
    subject text NOT NULL,
    who text NOT NULL,
    reason text NOT NULL,
    at timestamp without time zone NOT NULL,
    covered json DEFAULT '{}'::json NOT NULL,
    resources json DEFAULT '[]'::json NOT NULL,
    older_marks json DEFAULT '[]'::json NOT NULL
);
CREATE SEQUENCE public.incident_changes_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.incident_changes_id_seq OWNED BY public.incident_changes.id;
CREATE TABLE public.incidents (
    name text NOT NULL,
    who text NOT NULL,
    reason text NOT NULL,
    opened_at timestamp without time zone NOT NULL,
    closed_at timestamp without time zone
);
CREATE TABLE public.jobs (
    key text NOT NULL,
    task text NOT NULL,
    subject text NOT NULL,
    lane text NOT NULL,
    trigger text NOT NULL,
    "full" boolean NOT NULL,
    details json NOT NULL,
    account text,
    asked_at timestamp without time zone NOT NULL,
    start_at timestamp without time zone NOT NULL,
    ticket text NOT NULL,
    state text NOT NULL,
    attempts integer NOT NULL,
    again json,
    result json,
    finished_at timestamp without time zone
);
CREATE TABLE public.locks (
    id text NOT NULL,
    scope text NOT NULL,
    name text NOT NULL,
    holder text NOT NULL,
    reason text NOT NULL,
    state text NOT NULL,
    acquired_at timestamp without time zone NOT NULL,
    expires_at timestamp without time zone
);
CREATE TABLE public.memories (
    target text NOT NULL,
    topic text NOT NULL,
    body json NOT NULL
);
CREATE TABLE public.notices (
    id integer NOT NULL,
    channel text NOT NULL,
    subject text NOT NULL,
    news text NOT NULL,
    cause text NOT NULL,
    severity integer NOT NULL,
    body json NOT NULL,
    created_at timestamp without time zone NOT NULL,
    send_at timestamp without time zone NOT NULL,
    message text,
    attempts integer NOT NULL,
    delivered_at timestamp without time zone
);
CREATE SEQUENCE public.notices_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.notices_id_seq OWNED BY public.notices.id;
CREATE TABLE public.place_counts (
    place text NOT NULL,
    name text NOT NULL,
    status text NOT NULL,
    severity integer NOT NULL,
    number integer NOT NULL
);
CREATE TABLE public.scans (
    id integer NOT NULL,
    started_at timestamp without time zone NOT NULL,
    finished_at timestamp without time zone NOT NULL,
    trigger text NOT NULL
);
CREATE SEQUENCE public.scans_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.scans_id_seq OWNED BY public.scans.id;
CREATE TABLE public.sessions (
    hash text NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    token_id text,
    expires_at timestamp without time zone NOT NULL,
    message text,
    details json
);
CREATE TABLE public.sightings (
    target text NOT NULL,
    event_id text NOT NULL,
    at timestamp without time zone NOT NULL,
    record json
);
CREATE TABLE public.tag_records (
    kind text NOT NULL,
    name text NOT NULL,
    body text NOT NULL,
    expires_at timestamp without time zone
);
CREATE TABLE public.tag_writes (
    arn text NOT NULL,
    key text NOT NULL,
    value text NOT NULL,
    at timestamp without time zone NOT NULL,
    state text NOT NULL,
    earlier json NOT NULL
);
CREATE TABLE public.tallies (
    topic text NOT NULL,
    key text NOT NULL,
    number integer NOT NULL
);
CREATE TABLE public.targets (
    name text NOT NULL,
    tool text NOT NULL,
    root text NOT NULL,
    status text NOT NULL,
    reason text,
    scanned_at timestamp without time zone NOT NULL,
    complete_at timestamp without time zone,
    warnings json NOT NULL
);
CREATE TABLE public.tokens (
    id text NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    hash text NOT NULL,
    created_by text NOT NULL,
    created_at timestamp without time zone NOT NULL,
    expires_at timestamp without time zone,
    revoked_at timestamp without time zone
);
CREATE TABLE public.troubles (
    name text NOT NULL,
    error text NOT NULL,
    since timestamp without time zone NOT NULL,
    failures integer NOT NULL,
    last_at timestamp without time zone NOT NULL
);
CREATE TABLE public.trueup_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.watched (
    target text NOT NULL,
    account text,
    since timestamp without time zone NOT NULL,
    stale_seconds double precision NOT NULL,
    complete_at timestamp without time zone,
    tried boolean NOT NULL
);
CREATE TABLE public.workers (
    id text NOT NULL,
    host text NOT NULL,
    lanes json NOT NULL,
    started_at timestamp without time zone NOT NULL,
    seen_at timestamp without time zone NOT NULL
);
CREATE TABLE public.writes (
    id text NOT NULL,
    finding_id text NOT NULL,
    action text NOT NULL,
    who text NOT NULL,
    reason text NOT NULL,
    account text,
    unattended boolean NOT NULL,
    started_at timestamp without time zone NOT NULL,
    attributes json NOT NULL,
    removed json,
    state text NOT NULL,
    finished_at timestamp without time zone
);
ALTER TABLE ONLY public.decisions ALTER COLUMN id SET DEFAULT nextval('public.decisions_id_seq'::regclass);
ALTER TABLE ONLY public.finding_events ALTER COLUMN id SET DEFAULT nextval('public.finding_events_id_seq'::regclass);
ALTER TABLE ONLY public.incident_changes ALTER COLUMN id SET DEFAULT nextval('public.incident_changes_id_seq'::regclass);
ALTER TABLE ONLY public.notices ALTER COLUMN id SET DEFAULT nextval('public.notices_id_seq'::regclass);
ALTER TABLE ONLY public.scans ALTER COLUMN id SET DEFAULT nextval('public.scans_id_seq'::regclass);
INSERT INTO public.audit VALUES (1, '2026-12-31 23:05:08', 'trueup', 'finding', 'detected', 'fe627c1ce8e5', 'delay_seconds: 0 → 7', '{"kind": "changed", "resource": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed", "severity": "medium", "status": "open", "workspace": "pulumi:shop:prod"}', '0000000000000000000000000000000000000000000000000000000000000000', 'f17b1692dfa286b4d17045186468d0ce26d2d316ef64fd15734b0950831844d9');
INSERT INTO public.audit VALUES (2, '2026-12-31 23:05:08', 'trueup', 'finding', 'detected', 'f21c52a9fea7', 'delay_seconds: 0 → 7', '{"kind": "changed", "resource": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted", "severity": "medium", "status": "open", "workspace": "pulumi:shop:prod"}', 'f17b1692dfa286b4d17045186468d0ce26d2d316ef64fd15734b0950831844d9', '81420e2d109c6b785c5368121104c5030a9349e89837f96909d6bfc4a0e2b671');
INSERT INTO public.audit VALUES (3, '2026-12-31 23:05:08', 'trueup', 'finding', 'detected', '553a578c420c', 'delay_seconds: 0 → 7', '{"kind": "changed", "resource": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided", "severity": "medium", "status": "open", "workspace": "pulumi:shop:prod"}', '81420e2d109c6b785c5368121104c5030a9349e89837f96909d6bfc4a0e2b671', 'd4f1b0a00ceb7d318766a50f3ec9f203544a4604fe91e3aabcb6863cfe4d630b');
INSERT INTO public.audit VALUES (4, '2026-12-31 23:05:08', 'trueup', 'finding', 'detected', '2b91a9b2d8b6', 'value: (sensitive) → (sensitive #2)', '{"kind": "changed", "resource": "Excepted", "severity": "medium", "status": "open", "workspace": "stack:000000000000/eu-west-1/app"}', 'd4f1b0a00ceb7d318766a50f3ec9f203544a4604fe91e3aabcb6863cfe4d630b', 'a238f53bfece02f40cd4b9ef6c3d7d8b928ee80035e40534ec8bdd5beef46f3c');
INSERT INTO public.audit VALUES (5, '2026-12-31 23:05:08', 'trueup', 'finding', 'detected', 'aa62f5d1a977', 'retention_in_days: 30 → 7', '{"kind": "changed", "resource": "Filed", "severity": "high", "status": "open", "workspace": "stack:000000000000/eu-west-1/app"}', 'a238f53bfece02f40cd4b9ef6c3d7d8b928ee80035e40534ec8bdd5beef46f3c', '3a48fc0b59d0c5e105ce775cc73007b36ab41cf8dcf793a4c732eea141aeb1ef');
INSERT INTO public.audit VALUES (6, '2026-12-31 23:05:08', 'trueup', 'finding', 'detected', '73ae0f74e77d', 'retention_in_days: 30 → 7', '{"kind": "changed", "resource": "Undecided", "severity": "high", "status": "open", "workspace": "stack:000000000000/eu-west-1/app"}', '3a48fc0b59d0c5e105ce775cc73007b36ab41cf8dcf793a4c732eea141aeb1ef', '27537a6cf541b12a7c09f819a36f3c5407247d3e2bde6e624b202af13775a966');
INSERT INTO public.audit VALUES (7, '2026-12-31 23:05:11', 'operator', 'decision', 'baselined', 'aa62f5d1a977', 'planned work', '{"detail": "trueup.baseline.json"}', '27537a6cf541b12a7c09f819a36f3c5407247d3e2bde6e624b202af13775a966', '07d0ee58973e3298ccc27dfd84a5ee1b68a0f18e6d98c9c097b177a33efa7337');
INSERT INTO public.audit VALUES (8, '2026-12-31 23:05:11', 'operator', 'decision', 'baselined', 'fe627c1ce8e5', 'planned work', '{"detail": "trueup.baseline.json"}', '07d0ee58973e3298ccc27dfd84a5ee1b68a0f18e6d98c9c097b177a33efa7337', 'e0c7c02e04ffc188e4715476348aa030ea0268e671c130b838c57b4a82014498');
INSERT INTO public.audit VALUES (9, '2026-12-31 23:05:11', 'operator', 'baseline', 'accepted', 'baseline', 'planned work', '{"detail": "2 findings"}', 'e0c7c02e04ffc188e4715476348aa030ea0268e671c130b838c57b4a82014498', '1aacbcad70b5b56180ed87650a84213688f0ebf512395206d5f08d81a81446d4');
INSERT INTO public.audit VALUES (10, '2026-12-31 23:05:11', 'trueup', 'finding', 'baselined', 'aa62f5d1a977', 'retention_in_days: 30 → 7', '{"kind": "changed", "resource": "Filed", "severity": "high", "status": "baselined", "workspace": "stack:000000000000/eu-west-1/app"}', '1aacbcad70b5b56180ed87650a84213688f0ebf512395206d5f08d81a81446d4', '88815f3b27388113ba133b9157d6edcb76b2c4ea8ca43f22b24d05ec68a31e83');
INSERT INTO public.audit VALUES (11, '2026-12-31 23:05:11', 'trueup', 'finding', 'baselined', 'fe627c1ce8e5', 'delay_seconds: 0 → 7', '{"kind": "changed", "resource": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed", "severity": "medium", "status": "baselined", "workspace": "pulumi:shop:prod"}', '88815f3b27388113ba133b9157d6edcb76b2c4ea8ca43f22b24d05ec68a31e83', '1b0cbc748af5ec54ed70315313fe0b996e124be6e80fae9d4d1cbf969f18a3a3');
INSERT INTO public.audit VALUES (12, '2026-12-31 23:05:14', 'operator', 'decision', 'excepted', 'f21c52a9fea7', 'planned work', '{"detail": "delay_seconds", "until": "2125-07-25T23:05:14Z"}', '1b0cbc748af5ec54ed70315313fe0b996e124be6e80fae9d4d1cbf969f18a3a3', '9559470494ab3a42650de3e64d5fdac7ccf81bf09f691c80db535fde85198a97');
INSERT INTO public.audit VALUES (13, '2026-12-31 23:05:14', 'operator', 'decision', 'excepted', '2b91a9b2d8b6', 'planned work', '{"detail": "value", "until": "2125-07-25T23:05:14Z"}', '9559470494ab3a42650de3e64d5fdac7ccf81bf09f691c80db535fde85198a97', '03550d3591af9f39f31745f34e1e1d1681a9af88368c9ee3d21fcd1863874825');
INSERT INTO public.child_claims VALUES ('stack:000000000000/eu-west-1/app', 'Excepted', 'parameter_version', 'excepted', '*', '000000000000');
INSERT INTO public.claims VALUES ('pulumi:shop:prod', 'urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed', 'aws_sqs_queue', 'filed', 'arn:aws:sqs:eu-west-1:123456789012:filed', '123456789012', 'eu-west-1');
INSERT INTO public.claims VALUES ('pulumi:shop:prod', 'urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted', 'aws_sqs_queue', 'excepted', 'arn:aws:sqs:eu-west-1:123456789012:excepted', '123456789012', 'eu-west-1');
INSERT INTO public.claims VALUES ('pulumi:shop:prod', 'urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided', 'aws_sqs_queue', 'undecided', 'arn:aws:sqs:eu-west-1:123456789012:undecided', '123456789012', 'eu-west-1');
INSERT INTO public.claims VALUES ('stack:000000000000/eu-west-1/app', 'Excepted', 'aws_ssm_parameter', 'excepted', 'arn:aws:ssm:eu-west-1:000000000000:parameter/excepted', '000000000000', 'eu-west-1');
INSERT INTO public.claims VALUES ('stack:000000000000/eu-west-1/app', 'Filed', 'aws_cloudwatch_log_group', 'filed', 'arn:aws:logs:eu-west-1:000000000000:log-group:filed', '000000000000', 'eu-west-1');
INSERT INTO public.claims VALUES ('stack:000000000000/eu-west-1/app', 'Undecided', 'aws_cloudwatch_log_group', 'undecided', 'arn:aws:logs:eu-west-1:000000000000:log-group:undecided', '000000000000', 'eu-west-1');
INSERT INTO public.coverage VALUES (1, 'account:000000000000', 'checked', NULL);
INSERT INTO public.coverage VALUES (1, 'account:123456789012', 'skipped', 'its inventory and stacks were not read: no credentials reach account 123456789012: they are for account 000000000000');
INSERT INTO public.coverage VALUES (1, 'pulumi:shop:prod', 'checked', 'nothing was read on urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed, urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted, urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided: no credentials are known to reach the account');
INSERT INTO public.coverage VALUES (1, 'stack:000000000000/eu-west-1/app', 'checked', NULL);
INSERT INTO public.decisions VALUES (1, 'aa62f5d1a977', '2026-12-31 23:05:11.523241', 'operator', 'baselined', 'planned work', 'trueup.baseline.json', '774c2407ee455c44f85f', NULL, '{"e87c789ba677": {"path": "retention_in_days", "mark": "d08ce36d350154d18065", "severity": "high", "category": "encryption", "opened_at": "2026-12-31T23:05:07.858370Z", "value_since": "2026-12-31T23:05:07.858370Z"}}');
INSERT INTO public.decisions VALUES (2, 'fe627c1ce8e5', '2026-12-31 23:05:11.523241', 'operator', 'baselined', 'planned work', 'trueup.baseline.json', '45c8262906acae7dbc60', NULL, '{"eb97c6f75208": {"path": "delay_seconds", "mark": "2228680847042f51fa70", "severity": "medium", "category": "other", "opened_at": "2026-12-31T23:05:07.858370Z", "value_since": "2026-12-31T23:05:07.858370Z"}}');
INSERT INTO public.decisions VALUES (3, 'f21c52a9fea7', '2026-12-31 23:05:14.331054', 'operator', 'excepted', 'planned work', 'delay_seconds', '45c8262906acae7dbc60', '2125-07-25 23:05:14.271626', '{"eb97c6f75208": {"path": "delay_seconds", "mark": "2228680847042f51fa70", "severity": "medium", "category": "other", "opened_at": "2026-12-31T23:05:07.858370Z", "value_since": "2026-12-31T23:05:07.858370Z"}}');
INSERT INTO public.decisions VALUES (4, '2b91a9b2d8b6', '2026-12-31 23:05:14.418246', 'operator', 'excepted', 'planned work', 'value', 'e8e513ac2ea3f0c98399', '2125-07-25 23:05:14.271626', '{"67aaec28797e": {"path": "value", "mark": "59958ff5c39a9ca101f8", "severity": "medium", "category": "other", "opened_at": "2026-12-31T23:05:07.858370Z", "value_since": "2026-12-31T23:05:07.858370Z"}}');
INSERT INTO public.exceptions VALUES ('b8aafaaa', 'pulumi:shop:prod', 'urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted', 'delay_seconds', 'operator', 'planned work', '2026-12-31 23:05:14.326228', '2125-07-25 23:05:14.271626', '["2228680847042f51fa70"]', '[]', NULL, NULL, '{"eb97c6f75208": {"path": "delay_seconds", "mark": "2228680847042f51fa70", "severity": "medium", "category": "other", "opened_at": "2026-12-31T23:05:07.858370Z", "value_since": "2026-12-31T23:05:07.858370Z"}}', '{"2228680847042f51fa70": "delay_seconds: 0 \u2192 7"}', '{"target": "pulumi:shop:prod", "address": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted", "resource_type": "aws_sqs_queue", "resource_id": "excepted", "arn": "arn:aws:sqs:eu-west-1:123456789012:excepted", "account": "123456789012", "region": "eu-west-1"}');
INSERT INTO public.exceptions VALUES ('1191212f', 'stack:000000000000/eu-west-1/app', 'Excepted', 'value', 'operator', 'planned work', '2026-12-31 23:05:14.415827', '2125-07-25 23:05:14.271626', '["59958ff5c39a9ca101f8"]', '[]', NULL, NULL, '{"67aaec28797e": {"path": "value", "mark": "59958ff5c39a9ca101f8", "severity": "medium", "category": "other", "opened_at": "2026-12-31T23:05:07.858370Z", "value_since": "2026-12-31T23:05:07.858370Z"}}', '{"59958ff5c39a9ca101f8": "value: (sensitive) \u2192 (sensitive #2)"}', '{"target": "stack:000000000000/eu-west-1/app", "address": "Excepted", "resource_type": "aws_ssm_parameter", "resource_id": "excepted", "arn": "arn:aws:ssm:eu-west-1:000000000000:parameter/excepted", "account": "000000000000", "region": "eu-west-1"}');
INSERT INTO public.finding_events VALUES (1, 'fe627c1ce8e5', '2026-12-31 23:05:07.85837', 'opened', 'changed', 'open', 1, 'other');
INSERT INTO public.finding_events VALUES (2, 'f21c52a9fea7', '2026-12-31 23:05:07.85837', 'opened', 'changed', 'open', 1, 'other');
INSERT INTO public.finding_events VALUES (3, '553a578c420c', '2026-12-31 23:05:07.85837', 'opened', 'changed', 'open', 1, 'other');
INSERT INTO public.finding_events VALUES (4, '2b91a9b2d8b6', '2026-12-31 23:05:07.85837', 'opened', 'changed', 'open', 1, 'other');
INSERT INTO public.finding_events VALUES (5, 'aa62f5d1a977', '2026-12-31 23:05:07.85837', 'opened', 'changed', 'open', 2, 'encryption');
INSERT INTO public.finding_events VALUES (6, '73ae0f74e77d', '2026-12-31 23:05:07.85837', 'opened', 'changed', 'open', 2, 'encryption');
INSERT INTO public.finding_events VALUES (7, 'aa62f5d1a977', '2026-12-31 23:05:11.564135', 'status', 'changed', 'baselined', 2, 'encryption');
INSERT INTO public.finding_events VALUES (8, 'fe627c1ce8e5', '2026-12-31 23:05:11.564135', 'status', 'changed', 'baselined', 1, 'other');
INSERT INTO public.finding_events VALUES (9, 'f21c52a9fea7', '2026-12-31 23:05:14.351235', 'status', 'changed', 'excepted', 1, 'other');
INSERT INTO public.finding_events VALUES (10, '2b91a9b2d8b6', '2026-12-31 23:05:14.426438', 'status', 'changed', 'excepted', 1, 'other');
INSERT INTO public.findings VALUES ('553a578c420c', 'pulumi:shop:prod', 'changed', 'open', 1, 'other', 'urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided', 'aws_sqs_queue', 'undecided', '123456789012', 'nobody', '2026-12-31 23:05:07.85837', '2126-12-07 23:05:07.85837', NULL, 0, '{"id":"553a578c420c","kind":"changed","workspace":"pulumi:shop:prod","address":"urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided","resource_type":"aws_sqs_queue","summary":"delay_seconds: 0 → 7","changes":[{"path":"delay_seconds","declared":0,"recorded":0,"live":7}],"tool":"pulumi","resource_id":"undecided","arn":"arn:aws:sqs:eu-west-1:123456789012:undecided","account":"123456789012","region":"eu-west-1","rule":"built-in: other","due":"2126-12-07T23:05:07.858370Z","first_seen":"2026-12-31T23:05:07.858370Z","opened_at":"2026-12-31T23:05:07.858370Z","last_seen":"2026-12-31T23:05:07.858370Z","records":[{"path":"delay_seconds","mark":"2228680847042f51fa70","severity":"medium","category":"other","opened_at":"2026-12-31T23:05:07.858370Z","value_since":"2026-12-31T23:05:07.858370Z","key":"eb97c6f75208","due":"2126-12-07T23:05:07.858370Z","first_seen":"2026-12-31T23:05:07.858370Z"}]}', '553a578c420c urn pulumi prod shop aws sqs queue queue undecided aws sqs queue undecided pulumi shop prod 123456789012 eu west 1 arn aws sqs eu west 1 123456789012 undecided nobody delay seconds 0 7');
INSERT INTO public.findings VALUES ('73ae0f74e77d', 'stack:000000000000/eu-west-1/app', 'changed', 'open', 2, 'encryption', 'Undecided', 'aws_cloudwatch_log_group', 'undecided', '000000000000', 'nobody', '2026-12-31 23:05:07.85837', '2126-12-07 23:05:07.85837', NULL, 0, '{"id":"73ae0f74e77d","kind":"changed","workspace":"stack:000000000000/eu-west-1/app","address":"Undecided","resource_type":"aws_cloudwatch_log_group","summary":"retention_in_days: 30 → 7","changes":[{"path":"retention_in_days","declared":30,"recorded":30,"live":7,"assessment":{"stake":"logging","is_worse":true}}],"tool":"cloudformation","resource_id":"undecided","arn":"arn:aws:logs:eu-west-1:000000000000:log-group:undecided","account":"000000000000","region":"eu-west-1","severity":"high","category":"encryption","rule":"built-in: less-logging","due":"2126-12-07T23:05:07.858370Z","first_seen":"2026-12-31T23:05:07.858370Z","opened_at":"2026-12-31T23:05:07.858370Z","last_seen":"2026-12-31T23:05:07.858370Z","records":[{"path":"retention_in_days","mark":"d08ce36d350154d18065","severity":"high","category":"encryption","opened_at":"2026-12-31T23:05:07.858370Z","value_since":"2026-12-31T23:05:07.858370Z","key":"e87c789ba677","due":"2126-12-07T23:05:07.858370Z","first_seen":"2026-12-31T23:05:07.858370Z"}]}', '73ae0f74e77d undecided aws cloudwatch log group undecided stack 000000000000 eu west 1 app 000000000000 eu west 1 arn aws logs eu west 1 000000000000 log group undecided nobody retention in days 30 7');
INSERT INTO public.findings VALUES ('aa62f5d1a977', 'stack:000000000000/eu-west-1/app', 'changed', 'baselined', 2, 'encryption', 'Filed', 'aws_cloudwatch_log_group', 'filed', '000000000000', 'nobody', '2026-12-31 23:05:07.85837', NULL, NULL, 0, '{"id":"aa62f5d1a977","kind":"changed","workspace":"stack:000000000000/eu-west-1/app","address":"Filed","resource_type":"aws_cloudwatch_log_group","summary":"retention_in_days: 30 → 7","changes":[{"path":"retention_in_days","declared":30,"recorded":30,"live":7,"assessment":{"stake":"logging","is_worse":true}}],"tool":"cloudformation","resource_id":"filed","arn":"arn:aws:logs:eu-west-1:000000000000:log-group:filed","account":"000000000000","region":"eu-west-1","status":"baselined","severity":"high","category":"encryption","rule":"built-in: less-logging","decision":"baselined, by operator on 2026-12-31T23:05:11Z: planned work","first_seen":"2026-12-31T23:05:07.858370Z","opened_at":"2026-12-31T23:05:07.858370Z","last_seen":"2026-12-31T23:05:07.858370Z","records":[{"path":"retention_in_days","mark":"d08ce36d350154d18065","severity":"high","category":"encryption","opened_at":"2026-12-31T23:05:07.858370Z","value_since":"2026-12-31T23:05:07.858370Z","key":"e87c789ba677","status":"baselined","first_seen":"2026-12-31T23:05:07.858370Z"}]}', 'aa62f5d1a977 filed aws cloudwatch log group filed stack 000000000000 eu west 1 app 000000000000 eu west 1 arn aws logs eu west 1 000000000000 log group filed nobody retention in days 30 7');
INSERT INTO public.findings VALUES ('fe627c1ce8e5', 'pulumi:shop:prod', 'changed', 'baselined', 1, 'other', 'urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed', 'aws_sqs_queue', 'filed', '123456789012', 'nobody', '2026-12-31 23:05:07.85837', NULL, NULL, 0, '{"id":"fe627c1ce8e5","kind":"changed","workspace":"pulumi:shop:prod","address":"urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed","resource_type":"aws_sqs_queue","summary":"delay_seconds: 0 → 7","changes":[{"path":"delay_seconds","declared":0,"recorded":0,"live":7}],"tool":"pulumi","resource_id":"filed","arn":"arn:aws:sqs:eu-west-1:123456789012:filed","account":"123456789012","region":"eu-west-1","status":"baselined","rule":"built-in: other","decision":"baselined, by operator on 2026-12-31T23:05:11Z: planned work","first_seen":"2026-12-31T23:05:07.858370Z","opened_at":"2026-12-31T23:05:07.858370Z","last_seen":"2026-12-31T23:05:07.858370Z","records":[{"path":"delay_seconds","mark":"2228680847042f51fa70","severity":"medium","category":"other","opened_at":"2026-12-31T23:05:07.858370Z","value_since":"2026-12-31T23:05:07.858370Z","key":"eb97c6f75208","status":"baselined","first_seen":"2026-12-31T23:05:07.858370Z"}]}', 'fe627c1ce8e5 urn pulumi prod shop aws sqs queue queue filed aws sqs queue filed pulumi shop prod 123456789012 eu west 1 arn aws sqs eu west 1 123456789012 filed nobody delay seconds 0 7');
INSERT INTO public.findings VALUES ('f21c52a9fea7', 'pulumi:shop:prod', 'changed', 'excepted', 1, 'other', 'urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted', 'aws_sqs_queue', 'excepted', '123456789012', 'nobody', '2026-12-31 23:05:07.85837', '2126-12-07 23:05:07.85837', NULL, 0, '{"id":"f21c52a9fea7","kind":"changed","workspace":"pulumi:shop:prod","address":"urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted","resource_type":"aws_sqs_queue","summary":"delay_seconds: 0 → 7","changes":[{"path":"delay_seconds","declared":0,"recorded":0,"live":7}],"tool":"pulumi","resource_id":"excepted","arn":"arn:aws:sqs:eu-west-1:123456789012:excepted","account":"123456789012","region":"eu-west-1","status":"excepted","rule":"built-in: other","due":"2126-12-07T23:05:07.858370Z","decision":"excepted (delay_seconds) until 2125-07-25T23:05:14Z, by operator on 2026-12-31T23:05:14Z: planned work","first_seen":"2026-12-31T23:05:07.858370Z","opened_at":"2026-12-31T23:05:07.858370Z","last_seen":"2026-12-31T23:05:07.858370Z","records":[{"path":"delay_seconds","mark":"2228680847042f51fa70","severity":"medium","category":"other","opened_at":"2026-12-31T23:05:07.858370Z","value_since":"2026-12-31T23:05:07.858370Z","key":"eb97c6f75208","status":"excepted","due":"2126-12-07T23:05:07.858370Z","first_seen":"2026-12-31T23:05:07.858370Z"}]}', 'f21c52a9fea7 urn pulumi prod shop aws sqs queue queue excepted aws sqs queue excepted pulumi shop prod 123456789012 eu west 1 arn aws sqs eu west 1 123456789012 excepted nobody delay seconds 0 7');
INSERT INTO public.findings VALUES ('2b91a9b2d8b6', 'stack:000000000000/eu-west-1/app', 'changed', 'excepted', 1, 'other', 'Excepted', 'aws_ssm_parameter', 'excepted', '000000000000', 'nobody', '2026-12-31 23:05:07.85837', '2126-12-07 23:05:07.85837', NULL, 0, '{"id":"2b91a9b2d8b6","kind":"changed","workspace":"stack:000000000000/eu-west-1/app","address":"Excepted","resource_type":"aws_ssm_parameter","summary":"value: (sensitive) → (sensitive #2)","changes":[{"path":"value","declared":"(sensitive)","recorded":"(sensitive)","live":"(sensitive #2)","masked":true,"seal":"3623"}],"tool":"cloudformation","resource_id":"excepted","arn":"arn:aws:ssm:eu-west-1:000000000000:parameter/excepted","account":"000000000000","region":"eu-west-1","status":"excepted","rule":"built-in: other","due":"2126-12-07T23:05:07.858370Z","decision":"excepted (value) until 2125-07-25T23:05:14Z, by operator on 2026-12-31T23:05:14Z: planned work","first_seen":"2026-12-31T23:05:07.858370Z","opened_at":"2026-12-31T23:05:07.858370Z","last_seen":"2026-12-31T23:05:07.858370Z","records":[{"path":"value","mark":"59958ff5c39a9ca101f8","severity":"medium","category":"other","opened_at":"2026-12-31T23:05:07.858370Z","value_since":"2026-12-31T23:05:07.858370Z","key":"67aaec28797e","masked":true,"status":"excepted","due":"2126-12-07T23:05:07.858370Z","first_seen":"2026-12-31T23:05:07.858370Z"}]}', '2b91a9b2d8b6 excepted aws ssm parameter excepted stack 000000000000 eu west 1 app 000000000000 eu west 1 arn aws ssm eu west 1 000000000000 parameter excepted nobody value sensitive sensitive 2');
INSERT INTO public.memories VALUES ('pulumi:shop:prod', 'tags', '{"target": "pulumi:shop:prod", "tool": "pulumi", "known_at": "2026-12-31T23:05:08.098548Z", "resources": [{"resource": {"arn": "arn:aws:sqs:eu-west-1:123456789012:filed", "account": "123456789012", "region": "eu-west-1", "resource_type": "aws:sqs/queue:Queue", "resource_id": "filed", "workspace": "pulumi:shop:prod", "address": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed"}}, {"resource": {"arn": "arn:aws:sqs:eu-west-1:123456789012:excepted", "account": "123456789012", "region": "eu-west-1", "resource_type": "aws:sqs/queue:Queue", "resource_id": "excepted", "workspace": "pulumi:shop:prod", "address": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted"}}, {"resource": {"arn": "arn:aws:sqs:eu-west-1:123456789012:undecided", "account": "123456789012", "region": "eu-west-1", "resource_type": "aws:sqs/queue:Queue", "resource_id": "undecided", "workspace": "pulumi:shop:prod", "address": "urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided"}}], "remote_state": true}');
INSERT INTO public.memories VALUES ('stack:000000000000/eu-west-1/app', 'children', '{"blocked": []}');
INSERT INTO public.place_counts VALUES ('workspace', 'stack:000000000000/eu-west-1/app', 'baselined', 2, 1);
INSERT INTO public.place_counts VALUES ('account', '000000000000', 'baselined', 2, 1);
INSERT INTO public.place_counts VALUES ('workspace', 'pulumi:shop:prod', 'baselined', 1, 1);
INSERT INTO public.place_counts VALUES ('account', '123456789012', 'baselined', 1, 1);
INSERT INTO public.place_counts VALUES ('workspace', 'stack:000000000000/eu-west-1/app', 'open', 2, 1);
INSERT INTO public.place_counts VALUES ('account', '000000000000', 'open', 2, 1);
INSERT INTO public.place_counts VALUES ('workspace', 'pulumi:shop:prod', 'excepted', 1, 1);
INSERT INTO public.place_counts VALUES ('account', '123456789012', 'excepted', 1, 1);
INSERT INTO public.place_counts VALUES ('workspace', 'pulumi:shop:prod', 'open', 1, 1);
INSERT INTO public.place_counts VALUES ('account', '123456789012', 'open', 1, 1);
INSERT INTO public.place_counts VALUES ('workspace', 'stack:000000000000/eu-west-1/app', 'excepted', 1, 1);
INSERT INTO public.place_counts VALUES ('account', '000000000000', 'excepted', 1, 1);
INSERT INTO public.scans VALUES (1, '2026-12-31 23:05:07.85837', '2026-12-31 23:05:08.666585', 'manual');
INSERT INTO public.tallies VALUES ('new', '2026-12-31', 6);
INSERT INTO public.tallies VALUES ('scans', '2026-12-31', 1);
INSERT INTO public.tallies VALUES ('grade', 'baselined changed 2 encryption', 1);
INSERT INTO public.tallies VALUES ('grade', 'open changed 2 encryption', 1);
INSERT INTO public.tallies VALUES ('grade', 'baselined changed 1 other', 1);
INSERT INTO public.tallies VALUES ('grade', 'excepted changed 1 other', 2);
INSERT INTO public.tallies VALUES ('grade', 'open changed 1 other', 1);
INSERT INTO public.tallies VALUES ('open since', '2026-12-31', 2);
INSERT INTO public.targets VALUES ('stack:000000000000/eu-west-1/app', 'cloudformation', '<root>', 'checked', NULL, '2026-12-31 23:05:07.85837', '2026-12-31 23:05:07.85837', '[]');
INSERT INTO public.targets VALUES ('account:000000000000', 'inventory', '<root>', 'checked', NULL, '2026-12-31 23:05:07.85837', '2026-12-31 23:05:07.85837', '[]');
INSERT INTO public.targets VALUES ('account:123456789012', 'inventory', '<root>', 'skipped', 'its inventory and stacks were not read: no credentials reach account 123456789012: they are for account 000000000000', '2026-12-31 23:05:07.85837', NULL, '[]');
INSERT INTO public.targets VALUES ('pulumi:shop:prod', 'pulumi', '<root>', 'checked', 'nothing was read on urn:pulumi:prod::shop::aws:sqs/queue:Queue::filed, urn:pulumi:prod::shop::aws:sqs/queue:Queue::excepted, urn:pulumi:prod::shop::aws:sqs/queue:Queue::undecided: no credentials are known to reach the account', '2026-12-31 23:05:07.85837', '2026-12-31 23:05:07.85837', '[]');
INSERT INTO public.trueup_version VALUES ('0009');
SELECT pg_catalog.setval('public.decisions_id_seq', 4, true);
SELECT pg_catalog.setval('public.finding_events_id_seq', 10, true);
SELECT pg_catalog.setval('public.incident_changes_id_seq', 1, false);
SELECT pg_catalog.setval('public.notices_id_seq', 1, false);
SELECT pg_catalog.setval('public.scans_id_seq', 1, true);
ALTER TABLE ONLY public.alarms
    ADD CONSTRAINT alarms_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.approvals
    ADD CONSTRAINT approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (number);
ALTER TABLE ONLY public.baseline
    ADD CONSTRAINT baseline_pkey PRIMARY KEY (finding_id);
ALTER TABLE ONLY public.bookmarks
    ADD CONSTRAINT bookmarks_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.canary_runs
    ADD CONSTRAINT canary_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.coverage
    ADD CONSTRAINT coverage_pkey PRIMARY KEY (scan_id, target);
ALTER TABLE ONLY public.decisions
    ADD CONSTRAINT decisions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.exceptions
    ADD CONSTRAINT exceptions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.finding_events
    ADD CONSTRAINT finding_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.findings
    ADD CONSTRAINT findings_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.incident_changes
    ADD CONSTRAINT incident_changes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.incidents
    ADD CONSTRAINT incidents_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.locks
    ADD CONSTRAINT locks_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.memories
    ADD CONSTRAINT memories_pkey PRIMARY KEY (target, topic);
ALTER TABLE ONLY public.notices
    ADD CONSTRAINT notices_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.place_counts
    ADD CONSTRAINT place_counts_pkey PRIMARY KEY (place, name, status, severity);
ALTER TABLE ONLY public.scans
    ADD CONSTRAINT scans_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.sightings
    ADD CONSTRAINT sightings_pkey PRIMARY KEY (target, event_id);
ALTER TABLE ONLY public.tag_records
    ADD CONSTRAINT tag_records_pkey PRIMARY KEY (kind, name);
ALTER TABLE ONLY public.tag_writes
    ADD CONSTRAINT tag_writes_pkey PRIMARY KEY (arn, key);
ALTER TABLE ONLY public.tallies
    ADD CONSTRAINT tallies_pkey PRIMARY KEY (topic, key);
ALTER TABLE ONLY public.targets
    ADD CONSTRAINT targets_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.troubles
    ADD CONSTRAINT troubles_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.trueup_version
    ADD CONSTRAINT trueup_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.watched
    ADD CONSTRAINT watched_pkey PRIMARY KEY (target);
ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.writes
    ADD CONSTRAINT writes_pkey PRIMARY KEY (id);
CREATE INDEX finding_words ON public.findings USING gin (array_to_tsvector(string_to_array(words, ' '::text)));
CREATE INDEX findings_by_account ON public.findings USING btree (account, status, severity, opened_at, id);
CREATE INDEX findings_by_category ON public.findings USING btree (category, status, severity, opened_at, id);
CREATE INDEX findings_by_kind ON public.findings USING btree (kind, status, severity, opened_at, id);
CREATE INDEX findings_by_owner ON public.findings USING btree (owner, status, severity, opened_at, id);
CREATE INDEX findings_by_workspace ON public.findings USING btree (workspace, status, severity, opened_at, id);
CREATE INDEX findings_in_order ON public.findings USING btree (status, severity, opened_at, id, due);
CREATE INDEX ix_approvals_finding_id ON public.approvals USING btree (finding_id);
CREATE INDEX ix_approvals_state ON public.approvals USING btree (state);
CREATE INDEX ix_audit_at ON public.audit USING btree (at);
CREATE INDEX ix_audit_subject ON public.audit USING btree (subject);
CREATE INDEX ix_child_claims_parent ON public.child_claims USING btree (parent);
CREATE INDEX ix_child_claims_target ON public.child_claims USING btree (target);
CREATE INDEX ix_claims_account ON public.claims USING btree (account);
CREATE INDEX ix_claims_arn ON public.claims USING btree (arn);
CREATE INDEX ix_claims_resource_id ON public.claims USING btree (resource_id);
CREATE INDEX ix_claims_target ON public.claims USING btree (target);
CREATE INDEX ix_decisions_finding_id ON public.decisions USING btree (finding_id);
CREATE INDEX ix_exceptions_ended_at ON public.exceptions USING btree (ended_at);
CREATE INDEX ix_finding_events_at ON public.finding_events USING btree (at);
CREATE INDEX ix_finding_events_finding_id ON public.finding_events USING btree (finding_id);
CREATE INDEX ix_findings_address ON public.findings USING btree (address);
CREATE INDEX ix_findings_resource_id ON public.findings USING btree (resource_id);
CREATE INDEX ix_findings_status ON public.findings USING btree (status);
CREATE INDEX ix_findings_workspace ON public.findings USING btree (workspace);
CREATE INDEX ix_incident_changes_incident ON public.incident_changes USING btree (incident);
CREATE INDEX ix_jobs_state ON public.jobs USING btree (state);
CREATE INDEX ix_notices_delivered_at ON public.notices USING btree (delivered_at);
CREATE INDEX ix_notices_subject ON public.notices USING btree (subject);
CREATE INDEX ix_scans_started_at ON public.scans USING btree (started_at);
CREATE INDEX ix_sightings_at ON public.sightings USING btree (at);
CREATE INDEX ix_tag_records_expires_at ON public.tag_records USING btree (expires_at);
CREATE INDEX ix_writes_finding_id ON public.writes USING btree (finding_id);
CREATE INDEX ix_writes_started_at ON public.writes USING btree (started_at);
CREATE INDEX ix_writes_state ON public.writes USING btree (state);
CREATE TRIGGER audit_no_edit BEFORE DELETE OR UPDATE OR TRUNCATE ON public.audit FOR EACH STATEMENT EXECUTE FUNCTION public.audit_append_only();
