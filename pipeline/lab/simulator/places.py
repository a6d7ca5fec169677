"""Where the simulated shops are: real cities, with rough coordinates, and made-up sites in them."""

# Each region's cities, the leading one first.
CITIES = {
    "East": {
        "Shanghai": (31.2, 121.5), "Hangzhou": (30.3, 120.2), "Nanjing": (32.1, 118.8),
        "Suzhou": (31.3, 120.6), "Ningbo": (29.9, 121.5), "Wuxi": (31.6, 120.3), "Hefei": (31.8, 117.2),
        "Wenzhou": (28.0, 120.7), "Changzhou": (31.8, 120.0), "Nantong": (32.0, 120.9),
        "Jiaxing": (30.8, 120.8), "Shaoxing": (30.0, 120.6),
    },
    "North": {
        "Beijing": (39.9, 116.4), "Tianjin": (39.1, 117.2), "Jinan": (36.7, 117.1),
        "Qingdao": (36.1, 120.4), "Taiyuan": (37.9, 112.5), "Shijiazhuang": (38.0, 114.5),
        "Yantai": (37.5, 121.4), "Tangshan": (39.6, 118.2),
    },
    "South": {
        "Guangzhou": (23.1, 113.3), "Shenzhen": (22.5, 114.1), "Xiamen": (24.5, 118.1),
        "Fuzhou": (26.1, 119.3), "Foshan": (23.0, 113.1), "Dongguan": (23.0, 113.8),
        "Nanning": (22.8, 108.4), "Haikou": (20.0, 110.3), "Zhuhai": (22.3, 113.6),
    },
    "Central": {
        "Wuhan": (30.6, 114.3), "Changsha": (28.2, 112.9), "Zhengzhou": (34.7, 113.6),
        "Nanchang": (28.7, 115.9), "Luoyang": (34.6, 112.5), "Yichang": (30.7, 111.3),
    },
    "West": {
        "Chengdu": (30.7, 104.1), "Chongqing": (29.6, 106.6), "Xi'an": (34.3, 108.9),
        "Kunming": (25.0, 102.7), "Guiyang": (26.6, 106.6), "Lanzhou": (36.1, 103.8),
    },
    "Northeast": {
        "Shenyang": (41.8, 123.4), "Dalian": (38.9, 121.6), "Harbin": (45.8, 126.5),
        "Changchun": (43.8, 125.3),
    },
}  # fmt: skip
PLACES = (
    "Central", "Riverside", "Old Town", "Plaza", "Station", "Lakeside", "North Gate", "South Gate",
    "East Gate", "West Gate", "Harbour", "Garden", "University", "Airport", "Tower", "Bridge", "Market",
    "Park", "Hillside", "New Town", "Tech Park", "Arcade", "Galleria", "Square", "Boulevard", "Canal",
    "Bell Tower", "Drum Tower", "Stadium", "Expo", "Crossing", "Terrace", "Springs", "Orchard", "Wharf",
    "Pavilion", "Meadow", "Heights", "Commons", "Junction", "Parade", "Forum", "Circle", "Bay", "Grove",
)  # fmt: skip
