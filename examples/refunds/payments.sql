CREATE TABLE orders (id TEXT PRIMARY KEY, item TEXT NOT NULL, total TEXT NOT NULL);
CREATE TABLE refunds (
    id TEXT PRIMARY KEY,
    order_id TEXT NOT NULL,
    amount TEXT NOT NULL,
    status TEXT NOT NULL,
    idempotency_key TEXT UNIQUE
);

INSERT INTO orders VALUES
    ('A-7204', 'Stoneware teapot', '38.50'),
    ('A-7231', 'Cast-iron casserole, 26 cm', '149.00'),
    ('A-7188', 'Linen apron, slate', '27.00'),
    ('A-7260', 'Six wine glasses', '54.00'),
    ('A-7143', 'Carbon-steel frying pan', '46.95'),
    ('A-7275', 'Stand mixer', '329.00'),
    ('A-7219', 'Walnut chopping board', '62.40'),
    ('A-7292', 'Digital scales', '21.99'),
    ('A-7301', 'Coffee grinder', '84.00'),
    ('A-7166', 'Bread knife', '33.25'),
    ('A-7318', 'Copper saucepan set', '265.00'),
    ('A-7324', 'Four pasta bowls', '44.00'),
    ('A-7330', 'Espresso machine', '412.50');

INSERT INTO refunds VALUES
    ('RF-501', 'A-7231', '6.95', 'paid', NULL),
    ('RF-502', 'A-7260', '9.00', 'paid', NULL),
    ('RF-503', 'A-7275', '20.00', 'paid', NULL),
    ('RF-504', 'A-7275', '7.50', 'paid', NULL),
    ('RF-505', 'A-7143', '4.50', 'paid', NULL),
    ('RF-506', 'A-7324', '11.00', 'paid', NULL);
