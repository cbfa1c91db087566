#include "common/text/table.h"

#include "common/base/array.h"
#include "tests/support/texts.h"

static const TableColumn columns[] = {
    {.names = "l|glon", .unit = "deg"}, {.names = "b|glat", .unit = "deg"}, {.names = "r|distance", .unit = "kpc"}};
static const TableFormat format = {.columns = {columns, COUNT_OF(columns)}};

#define ECSV_HEADER(unit)                                                                                              \
    "# %ECSV 1.0\n# ---\n# datatype:\n# - {name: l, unit: deg, datatype: float64}\n# - name: r\n#   unit: " unit       \
    "\n#   datatype: float64\n"

/* True if the table is the two rows that every case below means. */
static bool reads_right(const char *string, Status *status)
{
    static const double wanted[2][3] = {{1.5, -2, 3}, {4, 5.25, 6}};
    Text text = text_of_string(string);
    Table table;
    size_t row = 0;
    bool ok = table_open(&table, &text, &format, NULL, status);
    for (; ok && table_next(&table); row++) {
        double values[3];
        ok = table_values(&table, values, status);
        for (size_t i = 0; ok && i < 3; i++)
            ok = (row < 2 && values[i] == wanted[row][i]) || fail(status, "misread");
    }
    text_free(&text);
    return ok && (row == 2 || fail(status, "lost rows"));
}

static void layouts_are_recognised(void)
{
    static const char *const cases[] = {
        "1.5 -2 3\n4 5.25 6",
        "1.5\t\t-2 \t3 further, words; here\n4 5.25 6#note",
        "1.5, -2, 3,\n,,,\n4, 5.25, 6",
        "1,5;-2;3\n4;5,25;6",
        "1,5\t-2\t3\n4\t5,25\t6",
        "\"1,5\",\"-2\",\"3\"\n\"4\",\"5,25\",\"6\"",
        "Stripe 19\n2018 release, as of May\n\n1.5 -2 3\n4 5.25 6",
        "Stars in l b r order\n1.5 -2 3\n4 5.25 6",
        "sep=;\nDistance;GLAT;GLON\n3;-2;1,5\n6;5,25;4",
        "name,r,b,l,note\n\"NGC 1, #2\",3,-2,1.5,\nStar #7,6,5.25,4,\"a \"\"b\"\", c\"",
        ",l,b,r\n0,1.5,-2,3\n1,4,5.25,6",
        "\tB\tl\tb\tnote\tr\n0\t9\t1.5\t-2\t\t3\n1\t9\t4\t5.25\ttwo words\t6",
        "r\tb\tl\n3\t\t-2\t1.5\n6\t\t5.25\t4",
        "r [kpc]  l (deg)  b_deg\n3 1.5 -2\n6 4 5.25",
        "r l b\nkpc deg deg\n--- --- ---\n3 1.5 -2\n6 4 5.25",
        "| r | l | b |\n|---|---|---|\n| 3 | 1.5 | -2 |\n| 6 | 4 | 5.25 |",
        "# r l b\n# from a survey\n3 1.5 -2\n6 4 5.25",
        "# Columns: r, l, b\n3 1.5 -2\n6 4 5.25",
        "# the r of each star follows its l and b\n1.5 -2 3\n4 5.25 6",
        "l,note,b,r,size\n-,,-,-,\n1.5,\"two\n\n# lines\",-2,3,5\"\n4,,5.25,6,7\"",
        "```\n1.5 -2 3\n4 5.25 6\n```",
        "col1,col2,col3\n1.5,-2,3\n4,5.25,6",
        "<stars>\n1.5\xc2\xa0-2\xc2\xa0 3\n4 5.25 6\n</stars>",
        "SDSS distance catalogue\n\n1.5 -2 3\n4 5.25 6",
        "# My star catalogue\n1.5 -2 3\n4 5.25 6",
        "# SDSS distance catalogue\n# Source: SDSS DR7 g0\n# d = 12\n1.5 -2 3\n4 5.25 6",
        "## r l b\n3 1.5 -2\n6 4 5.25",
        "# 1:r 2:l 3:b\n3 1.5 -2\n6 4 5.25",
        "l,b,r [pc]\n1.5,-2,3000\n4,5.25,6000",
        "l b distance_pc\n1.5 -2 3000\n4 5.25 6000",
        "l b r [10^2 pc]\n1.5 -2 30\n4 5.25 60",
        "l b r\narcmin arcmin pc\n90 -120 3000\n240 315 6000",
        "# l b r\n# [deg] [deg] [pc]\n1.5 -2 3000\n4 5.25 6000",
        "# l b r (deg, deg, pc)\n1.5 -2 3000\n4 5.25 6000",
        "# l and b in degrees, r in pc\n1.5 -2 3000\n4 5.25 6000",
        "# l deg b deg r pc\n1.5 -2 3000\n4 5.25 6000",
        "# Units: deg, pc\n1.5 -2 3000\n4 5.25 6000",
        (ECSV_HEADER("pc") "l b r\n1.5 -2 3000\n4 5.25 6000"),
        "l,b,r,distance [kpc]\n1.5,-2,19,3\n4,5.25,20,6",
        "l,b,r (mag),distance\n1.5,-2,19,3\n4,5.25,20,6",
        "0,1,2\n1.5,-2,3\n4,5.25,6",
        ",0,1,2\n0,1.5,-2,3\n1,4,5.25,6",
        "\"\",\"V1\",\"V2\",\"V3\"\n\"1\",1.5,-2,3\n\"2\",4,5.25,6",
        "\"V1\" \"V2\" \"V3\"\n\"1\" 1.5 -2 3\n\"2\" 4 5.25 6",
        "\"r\" \"l\" \"b\"\n\"17\" 3 1.5 -2\n\"5\" 6 4 5.25",
        "r l b\n1 3 1.5 -2\n2 6 4 5.25",
        " l b r\n7 1.5 -2 3\n3 4 5.25 6",
        "r,l,b\nfloat64,float64,float64\n3,1.5,-2\n6,4,5.25",
        "\\a=1\n| r| l| b|\n|double|real|int|\n| pc| | |\n|null|null|null|\n 3000 1.5 -2\n 6000 4 5.25",
        "# l b r (degrees)\n1.5 -2 3\n4 5.25 6",
        (ECSV_HEADER("kpc") "r note l b\n3 \"\" 1.5 -2\n6 \"two words\" 4 5.25"),
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Status status = {0};
        REQUIRE_OK(reads_right(cases[i], &status) || fail_within(&status, "%s", cases[i]), &status);
    }
}

static void doubts_are_errors(void)
{
    static const char *const cases[][2] = {
        {"1.5 -2 3\n\n4 5.25", "in:3: found 2 columns, expected 3: there is no r"},
        {"1.5 -2 3\n4 NaN 6", "in:2: found \"NaN\", expected a finite number for b (column 2)"},
        {"1.5 -2 3\n4 1e999 6", "in:2: found \"1e999\""},
        {"N/A -2 3\n4 5.25 6", "in:1: found \"N/A\""},
        {"1.5 ? ?\n4 5.25 6", "in:1: found \"?\""},
        {"1.5,,3\n4,5.25,6", "in:1: found nothing, expected a finite number for b"},
        {"1,5;-2;3\n4;5.250;6", "in:2: found \"5.250\", expected a decimal comma"},
        {"l,b,r\n1,5,-2,3", "in:2: found 4 columns, expected the header's 3"},
        {"l x b r y\n1.5 0 -2 3 0\n4 5.25 6 0", "in:3: found 4 columns, expected the header's 5"},
        {"l,b,r\n#DIV/0!,-2,3", "in:2: found \"#DIV/0!\""},
        {"name,l,b,r\na,1.5,-2,3\nTotal,1.5,-2,3", "in:3: found a last row labelled \"Total\""},
        {"l b mag\n1.5 -2 3", "in:1: found the header \"l b mag\", expected it to have a column named r|distance"},
        {"ra,dec,mag\n1.5,-2,3", "expected it to have a column named l"},
        {"l,b,r,r\n1.5,-2,3,3", "in:1: found two columns named \"r\""},
        {"l,b,r,distance\n1.5,-2,3,3", "in:1: found two columns named \"r\" and \"distance\""},
        {"l,b,r [furlong]\n1.5,-2,3", "in \"furlong\", expected it in kpc"},
        {"l,b,r (kpc/h)\n1.5,-2,3", "in \"kpc/h\", expected it in kpc"},
        {"# l b r [mag]\n1.5 -2 3", "in \"mag\", expected it in kpc"},
        {"l b r\ndeg deg furlong\n1.5 -2 3", "in:2: found the column \"r\" in \"furlong\""},
        {"l b [rad] r\n1.5 -2 3", "for \"b\" and none for \"l\""},
        {"l b r [Mpc]\n1.5 -2 1e308", "too large to convert"},
        {ECSV_HEADER("km / s") "l b r\n1.5 -2 3", "in:6: found the column \"r\" in \"km / s\""},
        {"# l b g0\n1.5 -2 3", "in:1: found the header \"l b g0\""},
        {"# ra dec mag\n# from a survey\n1.5 -2 3", "in:1: found the header \"ra dec mag\""},
        {"RAJ2000 DEJ2000 g0\n\n1.5 -2 3", "expected it to have a column named l"},
        {"a1,a2,b7\n1.5,-2,3", "expected it to have a column named l"},
        {"# r l b from SDSS\n3 1.5 -2", "found 3 fields, expected the 5 that line 1 names"},
        {"l b r\n15 -2 3 7\n40 5 6 7", "an index column needs a name"},
        {"0,1.5,-2,3\n1,4,5.25,6\n2,4,5.25,6", "a first column that counts the rows"},
        {"# r l b\n3 1.5 -2 7", "in:2: found 4 fields, expected the 3 that line 1 names"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Status status = {0};
        CU_ASSERT_FALSE(reads_right(cases[i][0], &status));
        CHECK_MESSAGE(&status, cases[i][1]);
    }
}

SUITE(TEST(layouts_are_recognised), TEST(doubts_are_errors))
