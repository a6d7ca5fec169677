-- Dimensions that an indicator is keyed or split by. All others are joined when figures are shown.

CREATE TEMPORARY VIEW product_event AS
SELECT
  BTRIM(COALESCE(`after`.sku, `before`.sku), $padding) AS sku,
  COALESCE(BTRIM(`after`.brand, $padding), '(none)') AS brand,
  COALESCE(`after`.unit_cost, -1) AS unit_cost
FROM reference_event
WHERE `source`.`table` = 'product';

CREATE TEMPORARY VIEW product AS
SELECT /*+ STATE_TTL('product_event' = '0d') */ sku, LAST_VALUE(brand) AS brand, LAST_VALUE(unit_cost) AS unit_cost
FROM product_event
GROUP BY sku;

-- No campaign is longer than 62 days, so nobody who joined before that can be new.
CREATE TEMPORARY VIEW member_event AS
SELECT BTRIM(COALESCE(`after`.id, `before`.id), $padding) AS id, COALESCE(`after`.joined_on, 0) AS joined_on
FROM reference_event
WHERE `source`.`table` = 'member'
  AND GREATEST(COALESCE(`after`.joined_on, 0), COALESCE(`before`.joined_on, 0))
    >= TIMESTAMPDIFF(DAY, $first_midnight, LOCALTIMESTAMP) - 64 - $open_days;

CREATE TEMPORARY VIEW recent_member AS
SELECT /*+ STATE_TTL('member_event' = '100d') */ id, LAST_VALUE(joined_on) AS joined_on
FROM member_event
GROUP BY id;

CREATE TEMPORARY VIEW branded_fact AS
SELECT /*+ STATE_TTL('product' = '0d') */ fact.*, product.unit_cost,
  COALESCE(NULLIF(product.brand, ''), IF(product.brand = '', '(blank)', '(none)')) AS brand
FROM fact LEFT JOIN product ON product.sku = fact.sku;

-- Each of these cancels its own line's lack of a cost.
CREATE TEMPORARY VIEW listed_fact AS
SELECT *, CAST(units * unit_cost AS DECIMAL(20, 4)) AS listed_cost
FROM branded_fact
WHERE lacks_cost = 1 AND units > 0 AND unit_cost >= 0;

CREATE TEMPORARY VIEW member_fact AS
SELECT * FROM fact WHERE member_id IS NOT NULL;

CREATE TEMPORARY VIEW new_member_fact AS
SELECT /*+ STATE_TTL('recent_member' = '100d') */ member_fact.*
FROM member_fact JOIN recent_member ON recent_member.id = member_fact.member_id
WHERE recent_member.joined_on >= $members_are_new_from;
