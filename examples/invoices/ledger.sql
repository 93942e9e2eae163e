-- The ledger as it stands before any invoice is posted. Money is text, so that it stays exact.
CREATE TABLE suppliers (name TEXT PRIMARY KEY, days_to_pay INTEGER NOT NULL);
CREATE TABLE deliveries (number TEXT PRIMARY KEY, supplier TEXT NOT NULL REFERENCES suppliers);
CREATE TABLE received (
    delivery TEXT NOT NULL REFERENCES deliveries,
    item TEXT NOT NULL,
    quantity INTEGER NOT NULL,
    unit_price TEXT NOT NULL
);
CREATE TABLE payables (
    invoice TEXT PRIMARY KEY,
    delivery TEXT NOT NULL UNIQUE REFERENCES deliveries,
    amount TEXT NOT NULL,
    idempotency_key TEXT NOT NULL UNIQUE
);
CREATE TABLE variances (
    invoice TEXT PRIMARY KEY REFERENCES payables,
    amount TEXT NOT NULL,
    treatment TEXT NOT NULL CHECK (treatment IN ('absorb', 'reclaim')),
    idempotency_key TEXT NOT NULL UNIQUE
);

INSERT INTO suppliers VALUES
    ('Tollgate Mill', 30),
    ('Brackenfold Dairy', 14),
    ('Penny & Wick Packaging', 45),
    ('Orchard Street Grocers', 21),
    ('Kestrel Cocoa', 30);

INSERT INTO deliveries VALUES
    ('GR-0412', 'Tollgate Mill'),
    ('GR-0415', 'Brackenfold Dairy'),
    ('GR-0419', 'Penny & Wick Packaging'),
    ('GR-0423', 'Orchard Street Grocers'),
    ('GR-0428', 'Tollgate Mill'),
    ('GR-0431', 'Brackenfold Dairy'),
    ('GR-0436', 'Penny & Wick Packaging'),
    ('GR-0450', 'Orchard Street Grocers'),
    ('GR-0452', 'Tollgate Mill'),
    ('GR-0455', 'Kestrel Cocoa'),
    ('GR-0459', 'Brackenfold Dairy'),
    ('GR-0463', 'Penny & Wick Packaging'),
    ('GR-0467', 'Tollgate Mill'),
    ('GR-0470', 'Kestrel Cocoa'),
    ('GR-0474', 'Brackenfold Dairy');

INSERT INTO received VALUES
    ('GR-0412', 'Strong white flour, 16 kg', 40, '18.40'),
    ('GR-0412', 'Dark rye flour, 16 kg', 12, '21.75'),
    ('GR-0412', 'Spelt flour, 8 kg', 6, '16.20'),
    ('GR-0415', 'Unsalted butter, 5 kg', 14, '41.30'),
    ('GR-0415', 'Whole milk, 10 l', 20, '9.85'),
    ('GR-0419', 'Bread bags, 1000', 8, '27.90'),
    ('GR-0419', 'Cake boxes, 100', 5, '34.15'),
    ('GR-0423', 'Caster sugar, 25 kg', 10, '26.45'),
    ('GR-0423', 'Ground almonds, 5 kg', 4, '52.80'),
    ('GR-0423', 'Raisins, 10 kg', 3, '31.10'),
    ('GR-0428', 'Strong white flour, 16 kg', 55, '18.40'),
    ('GR-0428', 'Spelt flour, 8 kg', 10, '16.20'),
    ('GR-0431', 'Unsalted butter, 5 kg', 22, '41.30'),
    ('GR-0431', 'Double cream, 2 l', 15, '8.60'),
    ('GR-0431', 'Whole milk, 10 l', 12, '9.85'),
    ('GR-0436', 'Cake boxes, 100', 12, '34.15'),
    ('GR-0436', 'Bread bags, 1000', 3, '27.90'),
    ('GR-0450', 'Ground almonds, 5 kg', 9, '52.80'),
    ('GR-0450', 'Caster sugar, 25 kg', 24, '26.45'),
    ('GR-0452', 'Strong white flour, 16 kg', 62, '18.40'),
    ('GR-0452', 'Dark rye flour, 16 kg', 20, '21.75'),
    ('GR-0455', 'Dark couverture, 10 kg', 11, '118.50'),
    ('GR-0455', 'Cocoa powder, 5 kg', 6, '47.25'),
    ('GR-0459', 'Whole milk, 10 l', 30, '9.85'),
    ('GR-0459', 'Double cream, 2 l', 18, '8.60'),
    ('GR-0463', 'Bread bags, 1000', 15, '27.90'),
    ('GR-0467', 'Spelt flour, 8 kg', 14, '16.20'),
    ('GR-0467', 'Dark rye flour, 16 kg', 7, '21.75'),
    ('GR-0467', 'Strong white flour, 16 kg', 35, '18.40'),
    ('GR-0470', 'Dark couverture, 10 kg', 8, '118.50'),
    ('GR-0474', 'Unsalted butter, 5 kg', 27, '41.30'),
    ('GR-0474', 'Whole milk, 10 l', 16, '9.85');
