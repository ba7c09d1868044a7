"""What a person is told. Terminal, browser and JSON only draw it."""
